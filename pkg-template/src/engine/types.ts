// The boundary with the Rust crate: see `src/browser/`.
import type { Clock } from '../clock.js';
import type { Summary } from '../types.js';
import type { Scheduler } from './scheduler.js';

/** `Closing` in `src/probe.rs`. */
export const SNAPSHOT = 0;
export const DUE = 1;
export const FLUSH = 2;
export const STOP = 3;
export const HIDE = 4;
export type Closing = typeof SNAPSHOT | typeof DUE | typeof FLUSH | typeof STOP | typeof HIDE;

/** `Measured` in `summary/src/lib.rs`. */
export type Measured = Pick<Summary, 'durationMs' | 'slices' | 'dropped'>;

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
  /** 1 if the window is due to close. */
  wake(this: void, wake: number): number;
  press(ageMs: number): void;
  enter(context: string): void;
  summarize(closing: Closing): Measured;
}

export type EngineName = Summary['probe']['engine'];

/** Calls one of its callbacks, or throws. */
export type Loader = (
  onLoad: (engine: Engine, name: EngineName) => void,
  onFailure: (cause: unknown) => void,
) => void;
