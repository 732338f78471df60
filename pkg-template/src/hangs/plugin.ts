// The plugin: turns the sources of evidence on and off with the probe.
import type { Cancel } from '../clock.js';
import { demand } from '../errors.js';
import type { Plugin } from '../types.js';
import { startHeartbeat } from './heartbeat.js';
import { createLedger, GRACE_MS, type Ledger } from './ledger.js';
import { createListenerTimer, type ListenerTimer } from './listeners.js';
import { startSampler } from './profiler.js';
import { watchSpans } from './span.js';
import { createTally } from './tally.js';
import { watchTimers } from './timers.js';

export interface HangsOptions {
  /** Times timer, animation-frame and event callbacks, by wrapping the globals that take them. Default `false`. */
  callbacks?: boolean;
  /** Runs a Worker that tells a suspended process from a blocked main thread. Default `false`. */
  heartbeat?: boolean;
  /** Samples call stacks where the page is served with `Document-Policy: js-profiling`. Default `true`. */
  profile?: boolean;
}

const OPTION_NAMES = ['callbacks', 'heartbeat', 'profile'];

function checkOptions(options: HangsOptions): void {
  demand(options && typeof options === 'object', 'hangs', 'given an object, or nothing');
  Object.keys(options).forEach((name) => {
    const value: unknown = options[name as keyof HangsOptions];
    demand(
      OPTION_NAMES.indexOf(name) >= 0,
      'hangs.' + name,
      'one of the options ' + OPTION_NAMES.join(', '),
    );
    demand(value === undefined || typeof value === 'boolean', 'hangs.' + name, 'true or false');
  });
}

/** Adds the call stacks of stalls to each summary. Give each probe its own. A wrong option goes to `onError`. */
export function hangs(options: HangsOptions = {}): Plugin {
  const tally = createTally();
  let ledger: Ledger | undefined;
  let listenerTimer: ListenerTimer | undefined;
  let cancels: Cancel[] = [];
  let wasProfilerRefused = false;

  // A probe that is stopped while hidden says nothing more, so a hide must undo as much as a stop.
  function end(): void {
    cancels.forEach((cancel) => cancel());
    cancels = [];
    ledger = undefined;
  }

  const plugin: Plugin = {
    name: 'hangs',
    start(context, suspended) {
      end();
      checkOptions(options);
      // Each refusal is a line on the console.
      const sampler = options.profile === false || wasProfilerRefused ? undefined : startSampler();
      wasProfilerRefused = !sampler;
      const started = (ledger = createLedger(tally, context, sampler));
      cancels = [started.cancel, watchSpans(started.claim)];
      if (options.callbacks) {
        listenerTimer ||= createListenerTimer();
        cancels = cancels.concat(watchTimers(), listenerTimer?.watch() || []);
      }
      const stopHeartbeat =
        options.heartbeat &&
        startHeartbeat((silenceMs) => {
          started.dropSilence(silenceMs);
          suspended();
        });
      if (stopHeartbeat) {
        cancels.push(stopHeartbeat);
        plugin.holdMs = GRACE_MS;
      }
    },
    hide: end,
    stop() {
      end();
      listenerTimer?.release();
    },
    context: (context) => ledger?.enter(context),
    stall: ({ startMs, durationMs }) =>
      ledger?.claim({ source: 'stall', startMs, endMs: startMs + durationMs, frames: [] }),
    close(canWait) {
      if (!canWait) ledger?.bookAll();
      // Empty evidence counts too: it is time that was watched and had no stalls.
      return ledger && tally.take();
    },
  };
  return plugin;
}
