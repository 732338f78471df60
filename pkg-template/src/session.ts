// A session's state: decides when the engine loads, when it measures and where its summaries go.
//
// Every change is followed by `reconcile`, which makes the measuring match the state. Changes run one at a time.
import { createChores } from './chores.js';
import { type Cancel, listen } from './clock.js';
import { isPageHidden } from './compat/is-the-page-hidden.js';
import { createDelivery, type Delivery } from './delivery/index.js';
import { loadEngine } from './engine/load.js';
import { createMeter, type Meter } from './engine/meter.js';
import { type Closing, DUE, FLUSH, HIDE, type Loader, SNAPSHOT, STOP } from './engine/types.js';
import { createError, type Report } from './errors.js';
import type { Device } from './identity/index.js';
import { assign } from './labels.js';
import { measureLaunch } from './launch.js';
import type { Config } from './options.js';
import type { Tiering } from './tier.js';
import type { Labels, Settings, Status, Summary, Tier } from './types.js';
import { watchVisibility } from './visibility.js';

type Done = (() => void) | undefined;

export interface Session {
  /** Provisional until storage has been read, which may hold the collector's order to switch off. */
  status(): Status;
  /** Reads storage now, if its own task has not yet come. */
  open(): void;
  reconcile(): void;
  snapshot(): Summary | undefined;
  setContext(context: Labels): void;
  /** Brings the stored report of an unclean exit up to date. */
  mark(): void;
  markLaunched(): void;
  flush(done: Done): void;
  stop(done: Done): void;
  setPaused(isPaused: boolean): void;
  configure(settings: Settings): void;
  /** A withdrawal may come in the middle of a change. It ends delivery at once; `reconcile` ends the measuring. */
  setConsent(consent: boolean): void;
}

export interface SessionHost {
  id: string;
  config: Config;
  device: Device;
  tiering: Tiering;
  loaders: Loader[];
  report: Report;
  /** Runs a change that does not come from the app, then `reconcile`. */
  run(change?: () => void): void;
}

export function createSession({
  id,
  config,
  device,
  tiering,
  loaders,
  report,
  run,
}: SessionHost): Session {
  // Under 1 even where a test has replaced `Math.random`, so that a rate of 1 takes every session.
  const draw = Math.random() % 1;
  let seq = 0;
  let ending: Status | undefined;
  let isHidden = isPageHidden();
  let isPaused = false;
  /** Not 0 while measuring. */
  let intervalMs = 0;
  let windowTier: Tier;
  /** Over once it is marked, and spoilt by any time in the background. */
  let isLaunching = !isHidden;
  let launchMs: number | undefined;
  let errors = 0;
  let meter: Meter | undefined;
  let delivery: Delivery | undefined;
  let cancelLoad: Cancel | undefined;
  /** The first use of storage can wait on the flash, so it is kept out of the task that calls `start`. */
  let isStarting = config.consent;

  tiering.recall(config);
  const chores = createChores(run);
  const setHidden = (hidden: boolean): void => run(() => (isHidden = hidden));
  const cancels = [
    watchVisibility(setHidden),
    listen(window, 'error', countError),
    listen(window, 'unhandledrejection', countError),
  ];
  const wantedIntervalMs = (): number =>
    Math.max(config.sampleIntervalMs, delivery?.control.leastIntervalMs() || 0);
  const snapshot = (): Summary | undefined => take(SNAPSHOT);
  const detect = (): void => device.detect(() => run(mark));

  if (isStarting) chores.spread([() => (isStarting = false)]);

  function open(): void {
    if (config.consent && !ending) delivery ||= createDelivery(id, config, report, run);
  }

  function countError(): void {
    // Those of the launch go into the first window.
    if (intervalMs || status() === 'loading') errors++;
  }

  function take(closing: Closing): Summary | undefined {
    if (!intervalMs) return undefined;
    const summary = meter?.take(closing, closing === SNAPSHOT ? seq : seq++, device.labels());
    if (summary) assign(summary, { tier: windowTier, errors });
    if (summary && launchMs !== undefined) summary.launchMs = launchMs;
    if (closing !== SNAPSHOT) forgetCounts();
    return summary;
  }

  function status(): Status {
    if (ending) return ending;
    if (!config.consent) return 'no-consent';
    if (draw >= config.sampleRate || wantedIntervalMs() === Infinity) return 'sampled-out';
    if (!meter) return 'loading';
    return isHidden || isPaused ? 'paused' : 'running';
  }

  function mark(): void {
    if (delivery?.presence.wasReported()) seq++;
    const summary = config.persist ? snapshot() : undefined;
    // The context at the moment of death is unknown: storing each change would wear the flash.
    const slices = [{ context: {}, activeMs: 0, signals: {} }];
    const dropped = { hidden: 0, gap: 0, gapMs: 0 };
    // The window itself may yet deliver it.
    delete summary?.launchMs;
    delivery?.presence.mark(
      summary && assign(summary, { unclean: true, durationMs: 0, errors: 0, slices, dropped }),
    );
  }

  /** A window that has merely run its time is stored and sent in later tasks. Any other may be the session's last. */
  function closeWindow(closing: Closing, done?: Done, isRoutine?: boolean): void {
    chores.finish();
    // The app's own listener may hear of a hide first, and call `flush` or `stop`.
    if (intervalMs && isPageHidden()) {
      isHidden = true;
      closing = HIDE;
    }
    if (delivery?.presence.wasReported()) seq++;
    delivery?.presence.mark();
    const summary = take(closing);
    windowTier = tiering.tier();
    if (closing >= STOP) intervalMs = 0;
    // Not a later one, which would send what was measured before a withdrawal of consent.
    const taker = delivery;
    const put = (): void =>
      summary && taker ? taker.put(summary, closing === HIDE, done) : done?.();
    if (isRoutine && closing === DUE) return chores.spread([mark, put]);
    mark();
    put();
  }

  function forgetCounts(): void {
    errors = 0;
    launchMs = undefined;
  }

  function discardWindow(): void {
    forgetCounts();
    intervalMs = 0;
    meter?.abort();
  }

  function end(how: Status): void {
    ending ||= how;
    discardWindow();
    chores.finish();
    meter = undefined;
    cancelLoad?.();
    cancels.forEach((cancel) => cancel());
    delivery?.close(false);
  }

  const fail: Report = (error) => {
    end('failed');
    report(error);
    run();
  };

  function load(): Cancel {
    const events = {
      onDue: (isRoutine: boolean) => run(() => closeWindow(DUE, undefined, isRoutine)),
      onVerdict: (rank: number) => run(() => config.consent && tiering.demote(config, rank)),
      onHidden() {
        setHidden(true);
        setHidden(isPageHidden());
      },
      onTrap: fail,
      report,
    };
    return loadEngine(
      loaders,
      (engine, name) =>
        run(() => {
          const made = createMeter(engine, name, id, config, events);
          if (status() === 'loading') detect();
          chores.spread([() => (meter = made)]);
        }),
      (cause) => fail(createError('engine-failed', 'the engine did not load', cause)),
    );
  }

  function reconcile(): void {
    if (ending) return;
    if (isHidden || isPaused) isLaunching = false;
    if (!config.consent) discardWindow();
    // The table needs the model also in a session that does not measure.
    if (config.tiers) detect();
    if (isStarting) return;
    open();
    const state = status();
    if (state === 'loading') cancelLoad ||= load();
    if (intervalMs && (state !== 'running' || intervalMs !== wantedIntervalMs())) {
      closeWindow(state === 'paused' ? HIDE : STOP);
    }
    if (intervalMs && windowTier !== tiering.tier()) closeWindow(DUE);
    if (!intervalMs && status() === 'running') {
      intervalMs = wantedIntervalMs();
      detect();
      windowTier = tiering.tier();
      meter?.begin(intervalMs, seq === 0);
      mark();
    }
    if (!ending) delivery?.setAwake(!isHidden && !isPaused);
  }

  return {
    status,
    open,
    reconcile,
    snapshot,
    mark,
    setContext(context) {
      const isNew = JSON.stringify(context) !== JSON.stringify(config.context);
      config.context = context;
      if (isNew && intervalMs) meter?.enter();
    },
    markLaunched() {
      if (isLaunching && config.consent && !isPageHidden()) launchMs = measureLaunch();
      isLaunching = false;
    },
    flush: (done) => closeWindow(FLUSH, done),
    stop(done) {
      closeWindow(STOP, done);
      end('stopped');
    },
    setPaused: (paused) => (isPaused = paused),
    configure(settings) {
      closeWindow(STOP);
      assign<Settings>(config, settings);
    },
    setConsent(consent) {
      config.consent = consent;
      if (consent) return;
      delivery?.close(true);
      delivery = undefined;
    },
  };
}
