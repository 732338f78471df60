// Starts the demo's probe. A real app needs only `app`, an `httpSink` and the plugins it wants.
import { httpSink, start } from 'loopscope';
import { autoContext } from 'loopscope/context';
import { hangs } from 'loopscope/hangs';
import { interactions } from 'loopscope/interactions';
import { memory } from 'loopscope/memory';
import { overlay } from 'loopscope/overlay';
import { playback } from 'loopscope/playback';
import app from '../app.json';

/** @import { Plugin, Tier } from 'loopscope' */

/**
 * @param {Plugin} ownPlugin
 * @param {(tier: Tier) => void} onTier
 */
export function startProbe(ownPlugin, onTier) {
  return start({
    app: app,
    // The demo's server sends each summary on to the collector.
    sink: httpSink('/v1/summaries'),
    context: { load: 'off' },
    plugins: [
      autoContext(),
      interactions({ pressesPerBurst: 1 }),
      playback(),
      // As on a TV, which has no profiler, the call stacks come from `loopscope-bundler`.
      hangs({ profile: false }),
      memory({ intervalMs: 2000 }),
      overlay(),
      ownPlugin,
    ],
    // Far denser than the defaults, which suit a fleet, so that one viewer sees the figures move.
    sampleIntervalMs: 20,
    flushIntervalMs: 10000,
    // Half an hour of those, since a first start has to compile the collector.
    outboxBytes: 1048576,
    onTier: onTier,
  });
}

/** Forgets the tier that was measured. An app has no need to: its load is not artificial. */
export function resetTier() {
  localStorage.removeItem('loopscope:1:t:' + app.name);
  location.reload();
}
