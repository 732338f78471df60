// The plugin: turns the sources of evidence on and off with the probe.
import type { Cancel } from '../clock.js';
import { demand, quietly } from '../errors.js';
import { assign } from '../labels.js';
import type { Labels, Plugin, PluginHost } from '../types.js';
import { type Checkpoints, startCheckpoints } from './checkpoints.js';
import { type Collector, createCollector, GRACE_MS } from './collector.js';
import { type Heartbeat, startHeartbeat } from './heartbeat.js';
import { type ListenerTimer, startListenerTimer } from './listeners.js';
import { startSampler } from './profiler.js';
import { cancelAll, type Lease, lease, subscribe } from './shared.js';
import { claimOpenSpans } from './span.js';
import { createTally } from './tally.js';
import { watchTimers } from './timers.js';
import type { NamedStall } from './types.js';

export interface HangsOptions {
  /**
   * Times timer, animation-frame and event callbacks, by wrapping the globals that take them.
   * Default `false`.
   */
  callbacks?: boolean;
  /** Runs a Worker that tells a suspended process from a blocked main thread. Default `false`. */
  heartbeat?: boolean;
  /** Samples call stacks where the page has `Document-Policy: js-profiling`. Default `true`. */
  profile?: boolean;
}

export interface HangsPlugin extends Plugin {
  /** The latest stall that anything named. It is known one to two seconds after it ends. */
  lastStall(): NamedStall | undefined;
  boot(isOn: boolean): void;
  blockedMs(startMs: number, endMs: number): number;
  timersCleared(): void;
}

const OPTION_NAMES = ['callbacks', 'heartbeat', 'profile'];

function checkOptions(options: HangsOptions): void {
  demand(options && typeof options === 'object', 'hangs', 'given an object, or nothing');
  Object.keys(options).forEach((name) => {
    const value: unknown = options[name as keyof HangsOptions];
    const isKnown = OPTION_NAMES.indexOf(name) >= 0;
    demand(isKnown, 'hangs.' + name, 'one of the options ' + OPTION_NAMES.join(', '));
    demand(value === undefined || typeof value === 'boolean', 'hangs.' + name, 'true or false');
  });
}

/**
 * Adds the call stacks of stalls to each summary. Give each probe its own. A wrong option goes to
 * `onError`.
 */
export function hangs(options: HangsOptions = {}): HangsPlugin {
  const tally = createTally();
  let host: PluginHost;
  let collector: Collector | undefined;
  let checkpoints: Checkpoints | undefined;
  let heartbeat: Heartbeat | undefined;
  /** Kept while the page is hidden: a listener can be timed only from when it is added. */
  let listenerTimer: Lease<ListenerTimer> | undefined;
  let cancels: Cancel[] = [];
  let wasProfilerRefused = false;

  function wrapCallbacks(): Cancel {
    const { service } = (listenerTimer ||= lease('listeners', startListenerTimer));
    const wrap = (): Cancel[] => watchTimers().concat(service.watchAdditions());
    return lease('wrappers', () => ({ cancel: cancelAll(wrap()) })).cancel;
  }

  function beginCollecting(context: Labels): Collector {
    checkOptions(options);
    // Each refusal is a line on the console.
    const sampler = options.profile === false || wasProfilerRefused ? undefined : startSampler();
    wasProfilerRefused = !sampler;
    collector = createCollector(tally, context, sampler);
    cancels.push(collector.cancel, subscribe(collector.claim));
    const checkpointLease = lease('checkpoints', startCheckpoints);
    checkpoints = checkpointLease.service;
    cancels.push(checkpointLease.cancel);
    if (options.callbacks) cancels.push(wrapCallbacks());
    return collector;
  }

  function claimUnfinishedWork(): void {
    claimOpenSpans();
    checkpoints?.claimOpenRun();
  }

  function hide(): void {
    cancelAll(cancels)();
    cancels = [];
    collector = checkpoints = heartbeat = undefined;
  }

  function stop(): void {
    hide();
    listenerTimer?.cancel();
    listenerTimer = undefined;
  }

  const plugin: HangsPlugin = {
    name: 'hangs',
    attach: (given) => (host = given),
    boot(isOn) {
      if (isOn) {
        // A wrong option is reported by `start`.
        quietly(() => beginCollecting(assign(host.context(), { boot: 'true' })));
      } else {
        stop();
        tally.take();
      }
    },
    start(context, suspended) {
      collector?.enter(context);
      const started = collector || beginCollecting(context);
      if (!options.heartbeat) return;
      heartbeat = startHeartbeat((silenceMs) => {
        started.dropSilence(silenceMs);
        suspended();
      });
      if (!heartbeat) return;
      cancels.push(heartbeat.cancel);
      plugin.holdMs = GRACE_MS;
    },
    hide,
    stop,
    detach: stop,
    context: (context) => collector?.enter(context),
    stall: ({ startMs, durationMs }) => collector?.claimWait(startMs, startMs + durationMs),
    blockedMs(startMs, endMs) {
      if (heartbeat?.hasWatched(startMs, endMs)) return endMs - startMs;
      claimUnfinishedWork();
      return collector?.workMs({ startMs, endMs }) || 0;
    },
    timersCleared: () => collector?.restoreTimer(),
    close(canWait) {
      if (!collector) return undefined;
      if (canWait) {
        collector.restoreTimer();
      } else {
        claimUnfinishedWork();
        collector.recordAll();
      }
      // Empty evidence counts too: it is time that was watched and had no stalls.
      return tally.take();
    },
    lastStall: tally.lastStall,
  };
  return plugin;
}
