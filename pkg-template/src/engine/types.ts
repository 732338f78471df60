// The boundary with the Rust crate: see `src/browser/`.
import type { Clock } from '../clock.js';
import type { Summary } from '../types.js';
import type { Scheduler } from './scheduler.js';
import type { EngineWindow } from './window.js';

/** `Closing` in `src/probe.rs`. From `STOP` on, each ends the measuring. */
export const SNAPSHOT = 0;
export const DUE = 1;
export const FLUSH = 2;
export const STOP = 3;
export const HIDE = 4;
export const PAUSE = 5;
export type Closing =
  typeof SNAPSHOT | typeof DUE | typeof FLUSH | typeof STOP | typeof HIDE | typeof PAUSE;

/** `Wake` in `src/host.rs`. */
export const WINDOW_TIMER = 0;
export const SETTLE_TIMER = 1;
export const INPUT_FRAME = 7;
export const FIRST_LAG_TIMER = 9;

/** The part of `Host` in `src/host.rs` that hears from the engine. None may call the engine. */
export interface Listener {
  wasRunning(startMs: number, endMs: number): boolean;
  stalled(startMs: number, durationMs: number): void;
  tierJudged(rank: number): void;
}

/** One instance of the crate, with a memory of its own. `Probe` in `src/probe.rs` has the docs. */
export interface Engine {
  begin(
    clock: Clock,
    host: Scheduler & Listener,
    context: string,
    overflow: string,
    sampleIntervalMs: number,
    flushIntervalMs: number,
    signals: number,
    opensSession: boolean,
    nowMs: number,
  ): void;
  replayBootTimer(nextDueMs: number, nowMs: number): void;
  startSignals(this: void, nowMs: number): void;
  /** True if the window is due to close. */
  wake(wake: number, nowMs: number): boolean;
  spareTimers(): number;
  /** True if the window is due to close. */
  record(series: number, durationMs: number, context: string): boolean;
  press(ageMs: number, isTrusted: boolean, nowMs: number): void;
  enter(context: string, nowMs: number): void;
  summarize(closing: Closing, nowMs: number): EngineWindow;
}

export type EngineName = Summary['probe']['engine'];

/** Calls one of its callbacks, or throws. */
export type Loader = (
  onLoad: (engine: Engine, name: EngineName) => void,
  onFailure: (cause: unknown) => void,
) => void;
