// Names the fields of a window, which the engine hands over as arrays: see `src/window.rs`.
import type { Labels, SignalSummary, Slice, Summary } from '../types.js';

type Percentiles = [p50: number, p75: number, p90: number, p99: number, max: number];
type EngineDistribution = [series: number, count: number, percentiles: Percentiles, hdr: string];
type EngineSlice = [context: string, activeMs: number, distributions: EngineDistribution[]];
export type EngineWindow = [
  durationMs: number,
  hidden: number,
  gap: number,
  gapMs: number,
  slices: EngineSlice[],
];

export type Measured = Pick<Summary, 'durationMs' | 'slices' | 'dropped'>;

/** `seriesNames` has the key in `signals` for each of the engine's series. */
export function readWindow(window: EngineWindow, seriesNames: string[]): Measured {
  function readSlice({ 0: context, 1: activeMs, 2: distributions }: EngineSlice): Slice {
    const signals: Record<string, SignalSummary> = {};
    distributions.forEach(({ 0: series, 1: count, 2: percentiles, 3: hdr }) => {
      const { 0: p50, 1: p75, 2: p90, 3: p99, 4: max } = percentiles;
      signals[seriesNames[series]!] = { count, p50, p75, p90, p99, max, hdr };
    });
    return { context: JSON.parse(context) as Labels, activeMs, signals };
  }

  // Array patterns would need iterators, which ES5 lacks.
  const { 0: durationMs, 1: hidden, 2: gap, 3: gapMs, 4: slices } = window;
  const read = slices.map(readSlice);
  // Boot goes last, so that an app with one context still finds it in `slices[0]`.
  const ofBoot = read.filter(({ context }) => context.boot);
  const others = read.filter(({ context }) => !context.boot);
  return { durationMs, slices: others.concat(ofBoot), dropped: { hidden, gap, gapMs } };
}
