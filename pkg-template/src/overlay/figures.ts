// The lines that the overlay shows, as plain text.
import { countOver, readOwnHistogram } from '../histogram.js';
import { mergeSamples } from '../merge-samples.js';
import type { Labels, SinkStatus, Summary } from '../types.js';

export const CALM = '#5eead4';
export const BUSY = '#fbbf24';
const HUNG = '#fb7185';
const DIM = '#aab3cc';

export interface Cell {
  text: string;
  color?: string;
}

/** Its first cell is a heading. */
export type Row = Cell[];

const TIMING = 'timing.';
const FRAMES = 'timing.navigation-frame';
/** One and a half frames at 60 Hz. */
const LATE_FRAME_MS = 25;
const MOST_TIMINGS = 10;

export const heading = (text: string): Cell => ({ text, color: DIM });

/** By the thresholds of the busy share and the hang rate. */
export function colorOf(ms: number): string {
  if (ms > 250) return HUNG;
  return ms > 50 ? BUSY : CALM;
}

function figureRow(summaries: Summary[], signal: string, context: Labels): Row {
  const { count, buckets, percentile } = mergeSamples(summaries, signal, context, readOwnHistogram);
  const name = signal.replace(TIMING, '');
  if (!count) return [heading(name), { text: 'no samples yet' }];
  if (signal === FRAMES) {
    const percent = Math.round((100 * countOver(buckets, LATE_FRAME_MS)) / count);
    return [heading('late frames'), { text: percent + '% of ' + count }];
  }
  const cells = [50, 90, 100].map((percent) => {
    const ms = percentile(percent);
    const text = ms.toFixed(ms < 10 ? 1 : 0);
    // What is slow for a timing depends on what it times.
    return name === signal ? { text, color: colorOf(ms) } : { text };
  });
  return [heading(name)].concat(cells, heading('' + count));
}

/** `lag` is that of the present context, whatever the viewer is doing in it. Timings are of all. */
export function figureRows(summaries: Summary[], context: Labels): Row[] {
  const place: Labels = {};
  Object.keys(context).forEach((key) => {
    if (key !== 'activity' && key !== 'playback') place[key] = context[key]!;
  });
  const timings: Record<string, true> = {};
  summaries.forEach(({ slices }) =>
    slices.forEach(({ signals }) =>
      Object.keys(signals).forEach((name) => name.indexOf(TIMING) === 0 && (timings[name] = true)),
    ),
  );
  const shown = Object.keys(timings).sort().slice(0, MOST_TIMINGS);
  return [
    ['ms', 'p50', 'p90', 'max', 'count'].map(heading),
    figureRow(summaries, 'lag', place),
  ].concat(shown.map((signal) => figureRow(summaries, signal, {})));
}

/** All sinks together. Their ids stay off the screen, since a URL can hold a key. */
export function deliveryRow(sinks: SinkStatus[]): Row {
  const total = (key: 'delivered' | 'waiting' | 'lost'): string =>
    sinks.reduce((sum, sink) => sum + sink[key], 0) + ' ' + key;
  const error = sinks.map((sink) => sink.error).filter(Boolean)[0];
  const text = [total('delivered'), total('waiting'), total('lost')].join(', ');
  const cell = error ? { text: text + ': ' + error, color: HUNG } : { text };
  return [heading('summaries'), sinks.length ? cell : { text: 'none are sent' }];
}
