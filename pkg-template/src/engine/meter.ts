// Drives a loaded engine: begins measuring, takes summaries and keeps the plugins informed.
import { type Cancel, listen, measureClockStep, pageClock } from '../clock.js';
import { canMeasure } from '../compat/can-the-engine-measure.js';
import { ageOf } from '../compat/how-old-is-the-event.js';
import { isPageHidden } from '../compat/is-the-page-hidden.js';
import { guard, type Report } from '../errors.js';
import { toJson } from '../json.js';
import { merge } from '../labels.js';
import { type Config, SIGNALS } from '../options.js';
import { addEvidence, tellPlugins } from '../plugins.js';
import type { App, Labels, Plugin, Stall, Summary } from '../types.js';
import { createScheduler } from './scheduler.js';
import { type Closing, DUE, type Engine, type EngineName, HIDE, SNAPSHOT, STOP } from './types.js';
import { readWindow } from './window.js';

const OVERFLOW_CONTEXT = '{"overflow":"true"}';
/** `Wake::FLUSH` in `src/host.rs`. */
const WINDOW_TIMER = 0;

export interface Meter {
  begin(sampleIntervalMs: number, opensSession: boolean): void;
  /** Enters `config.context`. */
  enter(): void;
  /**
   * Counts a sample of `timing.NAME`, in the current context unless another is given. The engine
   * tells 249 names apart, so the caller must allow fewer.
   */
  record(name: string, durationMs: number, context?: Labels): void;
  /** `undefined` if the engine failed or is not measuring. */
  take(closing: Closing, seq: number, device: Labels): Summary | undefined;
  /** Ends measuring without the engine's help, and discards the window. */
  abort(): void;
}

export interface MeterEvents {
  /**
   * `isRoutine` if the window has run its time, and was not cut short by a long stall or a full
   * table.
   */
  onDue(isRoutine: boolean): void;
  /** `lag` has stayed at the level of a lower tier. */
  onVerdict(rank: number): void;
  /** The page turned out to be hidden, or to have been suspended, before any event said so. */
  onHidden(): void;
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
  let intervalMs = 0;
  let stall: Stall | undefined;
  let verdict = 0;
  let stopHearingKeys: Cancel | undefined;

  const call = <T>(work: () => T): T | undefined => guard(events.onTrap, 'engine-failed', work);
  const tell = (work: (plugin: Plugin) => void): void =>
    tellPlugins(config.plugins, events.report, work);
  const page = document;

  // The engine names a stall from inside a call, when a plugin must not yet call back into it.
  function announceStall(): void {
    const heard = stall;
    stall = undefined;
    if (heard) tell((plugin) => plugin.stall?.(heard));
  }

  const scheduler = createScheduler(
    // This runs about twice a second with cold caches, where a function costs more to enter than to
    // run. So an ordinary wake-up calls nothing but the engine.
    (wake) => {
      if (!intervalMs) return;
      if (page.hidden !== false && isPageHidden()) return events.onHidden();
      verdict = 0;
      const isDue = guard(events.onTrap, 'engine-failed', engine.wake, wake);
      if (stall) announceStall();
      if (isDue) events.onDue(wake === WINDOW_TIMER);
      if (verdict) events.onVerdict(verdict);
    },
    (startMs, durationMs) => (stall = { startMs, durationMs }),
    (rank) => (verdict = rank),
  );

  function hearKey(event: Event): void {
    const ageMs = ageOf(event);
    if (ageMs >= 0) call(() => engine.press(ageMs));
  }

  function end(hook: 'hide' | 'stop'): void {
    if (!intervalMs) return;
    intervalMs = 0;
    scheduler.cancel();
    stopHearingKeys?.();
    tell((plugin) => plugin[hook]?.());
  }

  return {
    begin(sampleIntervalMs, opensSession) {
      const signals = config.signals.filter((signal) => canMeasure(signal, clockStepMs));
      const mask = signals.reduce((bits, signal) => bits | (1 << SIGNALS.indexOf(signal)), 0);
      const context = toJson(config.context);
      tell((plugin) => {
        plugin.start?.(merge(config.context, {}), events.onHidden);
        scheduler.holdMs ||= plugin.holdMs;
      });
      intervalMs = sampleIntervalMs;
      // Capturing, because apps stop the keys that they handle.
      if (signals.indexOf('input') >= 0) stopHearingKeys = listen(window, 'keydown', hearKey, true);
      call(() =>
        engine.begin(
          pageClock(),
          scheduler,
          context,
          OVERFLOW_CONTEXT,
          intervalMs,
          config.flushIntervalMs,
          mask,
          opensSession,
        ),
      );
    },
    enter() {
      call(() => engine.enter(toJson(config.context)));
      tell((plugin) => plugin.context?.(merge(config.context, {})));
    },
    record(name, durationMs, context = config.context) {
      if (!intervalMs) return;
      const key = 'timing.' + name;
      if (seriesNames.indexOf(key) < 0) seriesNames.push(key);
      const series = seriesNames.indexOf(key);
      if (call(() => engine.record(series, durationMs, toJson(context)))) events.onDue(false);
    },
    take(closing, seq, device) {
      // Until it begins again, the engine may still hold a discarded window.
      if (!intervalMs) return undefined;
      const epochMs = Date.now();
      const taken = call(() => engine.summarize(closing));
      if (!taken) return undefined;
      const measured = readWindow(taken, seriesNames);
      const summary: Summary = {
        v: 1,
        session,
        seq,
        // Counting back from now keeps this right when the wall clock was set during the window.
        start: epochMs - measured.durationMs,
        durationMs: measured.durationMs,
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
        slices: measured.slices,
        dropped: measured.dropped,
      };
      if (closing !== SNAPSHOT) {
        announceStall();
        tell((plugin) => addEvidence(plugin, summary, closing === DUE));
        if (closing >= STOP) end(closing === HIDE ? 'hide' : 'stop');
      }
      return summary;
    },
    abort() {
      // Evidence that nobody collects would turn up in the next window.
      if (intervalMs) tell((plugin) => plugin.close?.());
      end('stop');
    },
  };
}
