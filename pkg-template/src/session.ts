// Runs a session: loads the engine, opens and closes windows, and hands summaries to delivery.
//
// Changes run one at a time (`sequencer.ts`). A change only sets a condition, such as "hidden".
// `reconcile` follows it, and moves the session to the state that `session-state.ts` chooses.
import { type Cancel, firstTimerDueMs, listen, restoreTimers } from './clock.js';
import { areTimersFake } from './compat/are-the-timers-fake.js';
import { isPageHidden } from './compat/is-the-page-hidden.js';
import { createDeferred } from './deferred.js';
import { createDelivery, type Delivery } from './delivery/index.js';
import { type Boot, startBoot } from './engine/boot.js';
import { loadEngine } from './engine/load.js';
import { longTasks } from './engine/long-tasks.js';
import { createMeter, type Meter, type MeterEvents } from './engine/meter.js';
import { type Closing, DUE, FLUSH, HIDE, PAUSE, SNAPSHOT, STOP } from './engine/types.js';
import { createError } from './errors.js';
import { toJson } from './json.js';
import { assign, merge } from './labels.js';
import { measureLaunch } from './launch.js';
import { tellPlugins } from './plugins.js';
import {
  chooseState,
  describeState,
  isFinal,
  type SettledName,
  type State,
  toStatus,
  wantsSamples,
} from './session-state.js';
import type { Done, Session, SessionHost } from './session-types.js';
import { createSummaries, toCrashReport } from './summaries.js';
import { createTimings } from './timings.js';
import { createWatchdog } from './timer-watchdog.js';
import type { LoopscopeError, Settings, Summary } from './types.js';
import { watchVisibility } from './visibility.js';

/** With no sign from the app, timers are checked this many times further apart than samples. */
const SAMPLES_PER_TIMER_CHECK = 150;

export function createSession(host: SessionHost): Session {
  const { id, config, device, tiering, loaders, report, run } = host;
  // Under 1 even where a test has replaced `Math.random`, so that a rate of 1 takes every session.
  const samplingDraw = Math.random() % 1;
  const page = { isHidden: isPageHidden(), isPaused: false, wasInFront: true, isLaunching: true };
  const summaries = createSummaries(device, () => delivery?.cohort());
  const deferred = createDeferred(run);
  const timings = createTimings({
    isWanted: () => state.name === 'running' || wantsSamples(wantedState()),
    // The app's own listener may hear of a hide first.
    isInFront: () => isInFront() && !isPageHidden(),
    context: () => (meter ? host.latestContext() : merge(host.latestContext(), { boot: 'true' })),
    onBatch: run,
    onDropped: summaries.countHidden,
  });
  let state: State = { name: config.consent ? 'starting' : 'idle' };
  /** There from the end of loading. */
  let meter: Meter | undefined;
  /** There while there is consent. */
  let delivery: Delivery | undefined;
  /** There from the start of loading. */
  let cancelLoad: Cancel | undefined;
  /** There while the engine loads in front of the viewer. */
  let boot: Boot | undefined;

  const checkPeriodMs = SAMPLES_PER_TIMER_CHECK * config.sampleIntervalMs;
  const watchdog = createWatchdog(firstDueMs, () => run(setTimersAgain), checkPeriodMs);
  config.plugins = config.plugins.concat(longTasks());
  tiering.useStoredDemotion(config);
  const listeners = [
    watchVisibility(setHidden),
    watchdog.close,
    listen(window, 'error', countError),
    listen(window, 'unhandledrejection', countError),
  ];
  if (state.name === 'starting') deferred.add(() => setState({ name: 'idle' }));

  function setState(next: State): void {
    // Any call of the engine may have ended the session.
    if (isFinal(state)) return;
    const shouldLog = next.name !== state.name && next.name !== 'idle';
    state = next;
    if (shouldLog) config.log?.(describeState(next.name));
  }

  /** `Infinity` if the collector has switched the probe off. */
  function wantedIntervalMs(): number {
    return Math.max(config.sampleIntervalMs, delivery?.control.minIntervalMs() || 0);
  }

  function wantedState(): SettledName {
    return chooseState(state, {
      hasConsent: config.consent,
      isSampled: samplingDraw < config.sampleRate && wantedIntervalMs() < Infinity,
      isEngineReady: !!meter,
      isHidden: page.isHidden,
      isPaused: page.isPaused,
    });
  }

  function isInFront(): boolean {
    return !page.isHidden && !page.isPaused;
  }

  function reconcile(): void {
    if (isFinal(state)) return;
    noteHideOrShow();
    if (!config.consent) discardWindow('no-consent');
    // The table of tiers needs the model, also in a session that does not measure.
    if (config.tiers) detectDevice();
    const isStarting = state.name === 'starting';
    if (!isStarting) openDelivery();
    updateBoot();
    if (isStarting) return watchdog.checkSoon();
    closeOutdatedWindow();
    // Asked after the close, because a sink that was called there may have changed the conditions.
    if (state.name !== 'running') enter(wantedState());
    if (state.name === 'running' && meter) timings.handOver(meter);
    if (!isFinal(state)) delivery?.setAwake(isInFront());
    if (state.name !== 'running') watchdog.check();
  }

  function updateBoot(): void {
    const wanted = wantedState();
    const isWanted =
      (wanted === 'loading' || wanted === 'running') &&
      isInFront() &&
      config.signals.indexOf('lag') >= 0 &&
      !areTimersFake();
    if (!isWanted || boot?.intervalMs !== config.sampleIntervalMs) discardBoot();
    if (boot || !isWanted || meter) return;
    boot = startBoot(config.sampleIntervalMs, host.latestContext());
    tellPlugins(config.plugins, report, (plugin) => plugin.boot?.(true));
  }

  function discardBoot(): void {
    if (!boot) return;
    const samples = boot.end();
    boot = undefined;
    if (!isInFront()) summaries.countHidden(samples);
    tellPlugins(config.plugins, report, (plugin) => plugin.boot?.(false));
  }

  /** Of the timers that must not be lost. */
  function firstDueMs(): number {
    if (state.name === 'running') return meter!.firstDueMs();
    return wantedState() === 'loading' ? firstTimerDueMs() : Infinity;
  }

  function setTimersAgain(): void {
    config.log?.('the app cleared the timers');
    // Its timer would take the time without it for a stall. `reconcile` starts another.
    discardBoot();
    restoreTimers();
    meter?.restoreTimers();
    tellPlugins(config.plugins, report, (plugin) => plugin.timersCleared?.());
  }

  /** Time in the background is no part of a launch or a timing. */
  function noteHideOrShow(): void {
    if (page.wasInFront === isInFront()) return;
    page.wasInFront = isInFront();
    page.isLaunching = false;
    timings.dropOpen();
  }

  function closeOutdatedWindow(): void {
    if (state.name !== 'running') return;
    const wanted = wantedState();
    if (wanted === 'hidden') closeWindow(HIDE);
    else if (wanted === 'paused') closeWindow(PAUSE);
    else if (wanted !== 'running' || state.intervalMs !== wantedIntervalMs()) closeWindow(STOP);
    else if (state.tier !== tiering.tier()) closeWindow(DUE);
  }

  function enter(name: SettledName): void {
    if (name === 'running') return startMeasuring();
    setState({ name });
    if (name === 'loading') cancelLoad ||= startLoading();
  }

  function startLoading(): Cancel {
    const events: MeterEvents = {
      onDue: (isRoutine) => run(() => closeWindow(DUE, undefined, isRoutine)),
      onVerdict: (rank) => run(() => config.consent && tiering.demote(config, rank)),
      onHidden() {
        setHidden(true);
        setHidden(isPageHidden());
      },
      afterKey: watchdog.check,
      onTrap: fail,
      report,
    };
    return loadEngine(
      loaders,
      (engine, name) =>
        run(() => {
          const loaded = createMeter(engine, name, id, config, events);
          if (wantedState() === 'loading') detectDevice();
          deferred.add(() => (meter = loaded));
        }),
      (cause) => fail(createError('engine-failed', 'the engine did not load', cause)),
    );
  }

  function startMeasuring(): void {
    const intervalMs = wantedIntervalMs();
    detectDevice();
    setState({ name: 'running', intervalMs, tier: tiering.tier() });
    const booted = boot;
    boot = undefined;
    booted?.end();
    meter?.begin(intervalMs, summaries.isFirst(), booted);
    watchdog.check();
    saveCrashMarker();
  }

  /**
   * After `STOP`, `HIDE` or `PAUSE` the session is idle. Otherwise the next window is open at once.
   *
   * A window that has merely run its time `isRoutine`, and is stored and sent in later tasks. Any
   * other may be the session's last.
   */
  function closeWindow(requested: Closing, done?: Done, isRoutine?: boolean): void {
    deferred.finish();
    const running = state;
    if (running.name !== 'running' || !meter) return done?.();
    // The app's own listener may hear of a hide first, and call `flush` or `stop`.
    const closing = isPageHidden() ? HIDE : requested;
    page.isHidden ||= isPageHidden();
    noteHideOrShow();
    if (delivery?.crashMarker.wasReported()) summaries.skipSeq();
    delivery?.crashMarker.clear();

    timings.handOver(meter);
    const summary = summaries.take(meter, closing, running.tier);
    running.tier = tiering.tier();
    if (closing >= STOP) setState({ name: 'idle' });

    // A later delivery would send what was measured before a withdrawal of consent.
    const receiver = delivery;
    const deliver = (): void =>
      summary && receiver ? receiver.put(summary, closing >= HIDE, done) : done?.();
    if (isRoutine && closing === DUE) {
      deferred.add(saveCrashMarker);
      deferred.add(deliver);
    } else {
      saveCrashMarker();
      deliver();
    }
  }

  function discardWindow(next: 'no-consent' | 'failed' | 'stopped'): void {
    setState({ name: next });
    discardBoot();
    summaries.discardCounts();
    timings.discard();
    meter?.abort();
  }

  function end(how: 'failed' | 'stopped'): void {
    const wasOver = isFinal(state);
    discardWindow(how);
    deferred.finish();
    meter = undefined;
    cancelLoad?.();
    listeners.forEach((stopListening) => stopListening());
    delivery?.close(false);
    if (!wasOver) host.onEnd();
  }

  function fail(error: LoopscopeError): void {
    end('failed');
    report(error);
    run();
  }

  function snapshot(): Summary | undefined {
    if (state.name !== 'running' || !meter) return undefined;
    timings.handOver(meter);
    return summaries.take(meter, SNAPSHOT, state.tier);
  }

  function saveCrashMarker(): void {
    if (delivery?.crashMarker.wasReported()) summaries.skipSeq();
    const open = config.persist && snapshot();
    if (open) delivery?.crashMarker.save(toCrashReport(open, config.context));
    else delivery?.crashMarker.clear();
  }

  function openDelivery(): void {
    if (config.consent && !isFinal(state)) delivery ||= createDelivery(id, config, report, run);
  }

  function detectDevice(): void {
    device.detect(() => run(saveCrashMarker));
  }

  function setHidden(isHidden: boolean): void {
    run(() => (page.isHidden = isHidden));
  }

  function countError(): void {
    // The errors of the launch go into the first window.
    if (state.name === 'running' || wantedState() === 'loading') summaries.countError();
  }

  return {
    timings,
    status: () => toStatus(wantedState()),
    openDelivery,
    reconcile,
    snapshot,
    sinkStatuses: () => delivery?.status() || [],
    saveCrashMarker,
    setContext(context) {
      if (context === config.context) return;
      config.context = context;
      config.log?.('context ' + toJson(context));
      watchdog.checkSoon();
      boot?.enter(context);
      if (state.name !== 'running') return;
      meter?.enter();
      delivery?.crashMarker.setContext(context);
    },
    markLaunched() {
      if (page.isLaunching && config.consent && !isPageHidden()) {
        summaries.setLaunchMs(measureLaunch());
      }
      page.isLaunching = false;
    },
    flush(done) {
      if (state.name !== 'running') config.log?.('flush() has nothing to send: ' + wantedState());
      closeWindow(FLUSH, done);
    },
    stop(done) {
      closeWindow(STOP, done);
      end('stopped');
    },
    setPaused: (isPaused) => (page.isPaused = isPaused),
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
