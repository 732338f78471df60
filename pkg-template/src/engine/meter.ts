// Drives a loaded engine: begins measuring, takes summaries and keeps the plugins informed.
import { type Cancel, listen, measureClockStep, pageClock } from '../clock.js';
import { areTimersFake } from '../compat/are-the-timers-fake.js';
import { canMeasure } from '../compat/can-the-engine-measure.js';
import { ageOf } from '../compat/how-old-is-the-event.js';
import { isPageHidden } from '../compat/is-the-page-hidden.js';
import { guard, type Report } from '../errors.js';
import { toJson } from '../json.js';
import { assign, merge } from '../labels.js';
import { type Config, SIGNALS } from '../options.js';
import { addEvidence, tellPlugins } from '../plugins.js';
import type { App, Labels, Plugin, Stall, Summary } from '../types.js';
import type { Boot } from './boot.js';
import { createScheduler, type Scheduler } from './scheduler.js';
import {
  type Closing,
  DUE,
  type Engine,
  type EngineName,
  INPUT_FRAME,
  type Listener,
  SNAPSHOT,
  STOP,
  WINDOW_TIMER,
} from './types.js';
import { readWindow } from './window.js';

const OVERFLOW_CONTEXT = '{"overflow":"true"}';
/** A silence is a stall if some plugin knows that the page was running for this share of it. */
const EVIDENCE_SHARE = 0.8;
/** Stands for a key press among the wake-ups that are kept. */
const PRESS = -1;
/** A press this soon after a kept wake-up follows no standby, so it can be kept too. */
const KEEPS_PRESS_MS = 1000;
const MAX_KEPT_PRESSES = 16;

export interface Meter {
  /** With a `boot`, the window opens at its start and holds its samples. */
  begin(sampleIntervalMs: number, opensSession: boolean, boot?: Boot): void;
  /** Enters `config.context`. */
  enter(): void;
  /**
   * Counts a sample of `timing.NAME`, in the current context unless another is given. The engine
   * tells 249 names apart, so the caller must allow fewer.
   */
  record(name: string, durationMs: number, context?: Labels): void;
  /** `undefined` if the engine failed or is not measuring. */
  take(closing: Closing, seq: number, device: Labels): Summary | undefined;
  /** When the engine's earliest timer is due. Only while it is measuring. */
  firstDueMs(): number;
  /** Sets the engine's timers again, after the app has cleared them. */
  restoreTimers(): void;
  /** Ends measuring without the engine's help, and discards the window. */
  abort(): void;
}

export interface MeterEvents {
  /** `isRoutine` if the window has run its time, and no stall or full table cut it short. */
  onDue(isRoutine: boolean): void;
  /** `lag` has stayed at the level of a lower tier. */
  onVerdict(rank: number): void;
  /** The page turned out to be hidden, or to have been suspended, before any event said so. */
  onHidden(): void;
  /** In the first frame after a key press, when the app has handled it. */
  afterKey(this: void): void;
  /** After this the engine's memory cannot be trusted. */
  onTrap: Report;
  report: Report;
}

export function createMeter(
  engine: Engine,
  name: EngineName,
  session: string,
  config: Config,
  events: MeterEvents,
): Meter {
  const clockStepMs = measureClockStep();
  const seriesNames: string[] = SIGNALS.slice();
  // Found at each `begin` and then kept, so that a test which swaps them cannot mix two clocks.
  let clock = pageClock();
  let scheduler: Scheduler;
  let intervalMs = 0;
  /** From `begin` until the engine has closed its last window. */
  let isMeasuring = false;
  /** A plugin's word that the process was suspended, which overrules all other evidence. */
  let wasSuspended = false;
  let stall: Stall | undefined;
  let verdict = 0;
  /** One for each `PRESS` that is kept. */
  const presses: { ageMs: number; isTrusted: boolean }[] = [];
  let stopListeningToKeys: Cancel | undefined;

  const tell = (work: (plugin: Plugin) => void): void =>
    tellPlugins(config.plugins, events.report, work);

  const listener: Listener = {
    wasRunning(startMs, endMs) {
      let blockedMs = 0;
      tell((plugin) => (blockedMs = Math.max(blockedMs, plugin.blockedMs?.(startMs, endMs) || 0)));
      return !wasSuspended && blockedMs >= EVIDENCE_SHARE * (endMs - startMs);
    },
    stalled: (startMs, durationMs) => (stall = { startMs, durationMs }),
    tierJudged: (rank) => (verdict = rank),
  };

  /** Every call of the engine goes through here, so that it hears of wake-ups in their order. */
  function call<T>(work: (nowMs: number) => T, nowMs = clock.now()): T | undefined {
    if (!isMeasuring) return undefined;
    return guard(events.onTrap, 'engine-failed', () => {
      const { kept } = scheduler;
      for (let index = 0; index < kept.length; index += 2) {
        const press = kept[index] === PRESS && presses.shift();
        if (press) engine.press(press.ageMs, press.isTrusted, kept[index + 1]!);
        else engine.wake(kept[index]!, kept[index + 1]!);
      }
      kept.length = 0;
      return work(nowMs);
    });
  }

  function onWake(wake: number, nowMs: number): void {
    if (!isMeasuring) return;
    // Most wake-ups are spared the slower search for an old engine's property.
    if (document.hidden !== false && isPageHidden()) return events.onHidden();
    const isDue = call(() => {
      const isDue = engine.wake(wake, nowMs);
      scheduler.spareTimers = engine.spareTimers();
      return isDue;
    }, nowMs);
    if (stall) announceStall();
    if (isDue) events.onDue(wake === WINDOW_TIMER);
    if (verdict) events.onVerdict(verdict);
    verdict = 0;
  }

  // The engine names a stall from inside a call, when a plugin must not yet call back into it.
  function announceStall(): void {
    const announced = stall;
    stall = undefined;
    if (announced) tell((plugin) => plugin.stall?.(announced));
  }

  function onSuspended(): void {
    wasSuspended = true;
    events.onHidden();
  }

  function onKeyDown(event: Event): void {
    const nowMs = clock.now();
    const ageMs = areTimersFake() ? -1 : ageOf(event, nowMs);
    if (ageMs >= 0) keepPress(event, ageMs, nowMs);
    if (isMeasuring) scheduler.frames(INPUT_FRAME, 1, nowMs - ageMs);
  }

  function keepPress(event: Event, ageMs: number, nowMs: number): void {
    const { kept } = scheduler;
    const canWait = nowMs - kept[kept.length - 1]! < KEEPS_PRESS_MS;
    kept.push(PRESS, nowMs);
    // Chromium before 46 has no `isTrusted`.
    presses.push({ ageMs, isTrusted: event.isTrusted !== false });
    if (!canWait || presses.length > MAX_KEPT_PRESSES) call(() => {});
  }

  function end(hook: 'hide' | 'stop'): void {
    if (!intervalMs) return;
    intervalMs = presses.length = 0;
    isMeasuring = false;
    scheduler.cancel();
    stopListeningToKeys?.();
    tell((plugin) => plugin[hook]?.());
  }

  return {
    begin(sampleIntervalMs, opensSession, boot) {
      // Under fake timers there are no signals and no window timer: only timings and `flush`.
      const isReal = !areTimersFake();
      const signals = config.signals.filter((signal) => isReal && canMeasure(signal, clockStepMs));
      const mask = signals.reduce((bits, signal) => bits | (1 << SIGNALS.indexOf(signal)), 0);
      const context = toJson(config.context);
      clock = pageClock();
      scheduler = createScheduler(clock, onWake, events.afterKey);
      wasSuspended = false;
      tell((plugin) => {
        plugin.start?.(merge(config.context, {}), onSuspended);
        scheduler.holdMs ||= plugin.holdMs;
      });
      intervalMs = sampleIntervalMs;
      isMeasuring = true;
      // Capturing, because apps stop the keys that they handle.
      if (signals.indexOf('input') >= 0)
        stopListeningToKeys = listen(window, 'keydown', onKeyDown, true);
      call((nowMs) => {
        engine.begin(
          clock,
          assign(scheduler as Scheduler & Listener, listener),
          context,
          OVERFLOW_CONTEXT,
          intervalMs,
          isReal ? config.flushIntervalMs : Infinity,
          mask,
          isReal && opensSession,
          boot ? boot.startMs : nowMs,
        );
        if (boot) {
          boot.replay(engine, intervalMs);
          engine.replayBootTimer(Infinity, nowMs);
          engine.enter(context, nowMs);
        }
        engine.startSignals(nowMs);
      });
    },
    enter() {
      call((nowMs) => engine.enter(toJson(config.context), nowMs));
      tell((plugin) => plugin.context?.(merge(config.context, {})));
    },
    record(name, durationMs, context = config.context) {
      const key = 'timing.' + name;
      if (seriesNames.indexOf(key) < 0) seriesNames.push(key);
      const series = seriesNames.indexOf(key);
      if (call(() => engine.record(series, durationMs, toJson(context)))) events.onDue(false);
    },
    take(closing, seq, device) {
      const epochMs = Date.now();
      const taken = call((nowMs) => engine.summarize(closing, nowMs));
      if (!taken) return undefined;
      isMeasuring = closing < STOP;
      const { durationMs, slices, dropped } = readWindow(taken, seriesNames);
      const summary: Summary = {
        v: 1,
        session,
        seq,
        // Counting back from now keeps this right when the wall clock was set during the window.
        start: epochMs - durationMs,
        durationMs,
        app: merge(config.app, {}) as Labels & App,
        tags: merge(config.tags, {}),
        device,
        probe: {
          version: PACKAGE_VERSION,
          engine: name,
          sampleIntervalMs: intervalMs,
          sampleRate: config.sampleRate,
          clockStepMs,
        },
        slices,
        dropped,
      };
      if (closing !== SNAPSHOT) {
        announceStall();
        tell((plugin) => addEvidence(plugin, summary, closing === DUE));
        if (closing >= STOP) end(closing === STOP ? 'stop' : 'hide');
      }
      return summary;
    },
    firstDueMs: () => scheduler.firstDueMs(),
    restoreTimers: () => call(engine.startSignals),
    abort() {
      // Evidence that nobody collects would turn up in the next window.
      if (intervalMs) tell((plugin) => plugin.close?.());
      end('stop');
    },
  };
}
