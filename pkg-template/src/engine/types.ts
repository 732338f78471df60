// The boundary with the Rust crate: see `src/browser/`.
import type { Clock } from '../clock.js';
import type { Summary } from '../types.js';
import type { Scheduler } from './scheduler.js';
import type { EngineWindow } from './window.js';

/** `Closing` in `src/probe.rs`. */
export const SNAPSHOT = 0;
export const DUE = 1;
export const FLUSH = 2;
export const STOP = 3;
export const HIDE = 4;
export type Closing = typeof SNAPSHOT | typeof DUE | typeof FLUSH | typeof STOP | typeof HIDE;

/** One instance of the crate, with a memory of its own. */
export interface Engine {
  begin(
    clock: Clock,
    scheduler: Scheduler,
    context: string,
    overflow: string,
    sampleIntervalMs: number,
    flushIntervalMs: number,
    signals: number,
    opensSession: boolean,
  ): void;
  /** True if the window is due to close. */
  wake(this: void, wake: number): boolean;
  /** True if the window is due to close. */
  record(series: number, durationMs: number, context: string): boolean;
  press(ageMs: number): void;
  enter(context: string): void;
  /** `undefined` once measuring has ended. */
  summarize(closing: Closing): EngineWindow | undefined;
}

export type EngineName = Summary['probe']['engine'];

/** Calls one of its callbacks, or throws. */
export type Loader = (
  onLoad: (engine: Engine, name: EngineName) => void,
  onFailure: (cause: unknown) => void,
) => void;
