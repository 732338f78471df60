// The object that the app holds. It checks each call and lets no exception out.
import type { Cancel } from './clock.js';
import { type ContextLayers, createContextLayers } from './context-layers.js';
import { eraseStore } from './delivery/storage.js';
import type { Loader } from './engine/types.js';
import { createError, createReport, guard, quietly } from './errors.js';
import { checkDevice, createDevice } from './identity/index.js';
import { merge } from './labels.js';
import { checkBoolean, checkOptions, checkSettings } from './options.js';
import { registerProbe } from './page-probes.js';
import { tellPlugins } from './plugins.js';
import { randomId } from './random.js';
import { createSequencer } from './sequencer.js';
import { createSession } from './session.js';
import type { Session } from './session-types.js';
import { createTiering } from './tier.js';
import { NO_TIMING } from './timings.js';
import type { Options, PluginHost, Probe, Status, Summary, Tier, Timing } from './types.js';

export function startWith(loaders: Loader[], options: Options): Probe {
  const id = randomId();
  const report = createReport(quietly(() => options.onError));
  const device = createDevice();
  const tiering = createTiering(
    quietly(() => options.tiers),
    device,
  );
  let onTier: ((tier: Tier) => void) | undefined;
  let knownTier: Tier;
  let session: Session | undefined;
  /** As it will be once the calls so far have taken effect. */
  let context: ContextLayers;
  let unregister: Cancel | undefined;
  let isStopped = false;
  let withdrawals = 0;

  /** Provisional until storage has been read. */
  function knownStatus(): Status {
    const state = session ? session.status() : 'failed';
    return isStopped && state !== 'failed' ? 'stopped' : state;
  }

  function status(): Status {
    if (session) guard(report, 'internal', session.openDelivery);
    return knownStatus();
  }

  function snapshot(): Summary | null {
    if (!session || isStopped) return null;
    return guard(report, 'internal', session.snapshot) || null;
  }

  function startTiming(name: string): Timing {
    if (!session || isStopped) return NO_TIMING;
    return guard(report, 'internal', session.timings.start, name) || NO_TIMING;
  }

  function record(name: string, ms: number): void {
    if (!isStopped) guard(report, 'internal', () => session?.timings.record(name, ms));
  }

  function announceTier(): void {
    const before = knownTier;
    knownTier = tiering.tier();
    if (knownTier !== before && !isStopped) onTier?.(knownTier);
  }

  const sequencer = createSequencer(
    report,
    () => session?.status() === 'loading',
    () => {
      session?.reconcile();
      if (onTier) callBack(announceTier);
    },
  );
  const { enqueue, enqueueFirst, callBack } = sequencer;

  /** Makes a method that does nothing once the session is over. */
  const method =
    <T>(work: (session: Session, argument: T) => void) =>
    (argument?: T): void => {
      const live = session;
      if (live && !isStopped) guard(report, 'internal', () => work(live, argument as T));
    };

  const outsideChanges = (done: unknown): (() => void) | undefined =>
    typeof done === 'function' ? () => callBack(done as () => void) : undefined;

  function enqueueContext(live: Session): void {
    const next = context.current();
    enqueue(() => live.setContext(next));
  }

  const pluginHost: PluginHost = {
    setContext: method((live, changes) => {
      const before = context.current();
      context.setByPlugin(changes);
      // Plugins call this on every key press, mostly with nothing new.
      if (context.current() !== before) enqueueContext(live);
    }),
    context: () => merge(context.current(), {}),
    status: knownStatus,
    tier: tiering.tier,
    startTiming,
    record,
    snapshot,
    findPlugin: (name) => options.plugins?.filter((plugin) => plugin.name === name)[0],
    delivery: () => session?.sinkStatuses() || [],
  };

  function startSession(): void {
    const config = checkOptions(options);
    checkDevice(config.device);
    if (typeof document === 'undefined') {
      return report(createError('engine-failed', 'start() needs a browser page'));
    }
    const onEnd = (): void => {
      unregister?.();
      tellPlugins(config.plugins, report, (plugin) => plugin.detach?.());
    };
    context = createContextLayers(config.context);
    session = createSession({
      id,
      config,
      device,
      tiering,
      loaders,
      report,
      run: enqueueFirst,
      latestContext: context.current,
      onEnd,
    });
    unregister = registerProbe(id, config.app.name as string);
    enqueueFirst(() =>
      tellPlugins(config.plugins, report, (plugin) => plugin.attach?.(pluginHost)),
    );
    if (config.onTier) knownTier = tiering.tier();
    onTier = config.onTier;
  }

  // Ahead of the checks, so that the table applies even if another option is wrong.
  quietly(() => device.override(checkDevice(options.device)));
  guard(report, 'internal', startSession);

  return {
    session: id,
    status,
    tier: tiering.tier,
    ready(callback) {
      if (typeof callback === 'function') callBack(() => callback(status()), true);
    },
    setContext: method((live, changes) => {
      context.setByApp(changes);
      enqueueContext(live);
    }),
    setDevice: method((live, changes) => {
      const checked = checkDevice(changes);
      enqueue(() => {
        device.override(checked);
        live.saveCrashMarker();
      });
    }),
    startTiming,
    record,
    snapshot,
    flush(callback) {
      const done = outsideChanges(callback);
      // From inside a sink the window has only just closed, and closing it again would call the
      // sink again.
      if (!session || isStopped || sequencer.isInsideChange()) done?.();
      else enqueue(() => session?.flush(done), true);
    },
    stop(callback) {
      const done = outsideChanges(callback);
      if (!session || isStopped) return done?.();
      isStopped = true;
      // At once, though the stop may have to wait its turn: the app may start another probe next.
      unregister?.();
      const stop = (): void => session?.stop(done);
      if (sequencer.isInsideChange()) enqueueFirst(stop);
      else enqueue(stop);
    },
    // Not queued: it is the moment of the call that counts.
    markLaunched: method((live) => live.markLaunched()),
    pause: method((live) => enqueue(() => live.setPaused(true))),
    resume: method((live) => enqueue(() => live.setPaused(false))),
    configure: method((live, input) => {
      const settings = checkSettings(input);
      enqueue(() => live.configure(settings));
    }),
    setConsent(consent) {
      guard(report, 'internal', () => {
        checkBoolean('consent', consent);
        const withdrawalsBefore = withdrawals;
        // A grant takes its turn, and is void if a withdrawal overtakes it.
        if (consent)
          return enqueue(() => withdrawals === withdrawalsBefore && session?.setConsent(true));
        withdrawals++;
        session?.setConsent(false);
        eraseStore();
        enqueueFirst();
      });
    },
  };
}
