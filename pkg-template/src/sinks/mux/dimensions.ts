// Turns a view's figures into the text of Mux's custom dimensions.
import { isObject } from '../../labels.js';
import type { Labels } from '../../types.js';
import { timingName } from '../timings.js';
import type { ViewFigures, ViewTimings } from './view.js';

export type FigureName = 'busyShare' | 'hangRate' | 'p50' | 'p90' | 'p99' | 'max';

/**
 * A figure of `lag` or the longest of a timing, to report as a band; or a function for the text.
 */
type Source =
  FigureName | `timing.${string}` | ((figures: ViewFigures, timings: ViewTimings) => string);

/** By `custom_1` to `custom_20`. */
export type Dimensions = Record<`custom_${number}`, Source>;

const FIGURES = ['busyShare', 'hangRate', 'p50', 'p90', 'p99', 'max'];
const EDGES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];
const NO_SAMPLES = 'none';

export const DIMENSIONS_RULE =
  'dimensions must map custom_1 to custom_20 to a function, timing.NAME, ' + FIGURES.join(', ');

export function areDimensions(input: unknown): input is Dimensions {
  if (!isObject(input)) return false;
  const isSource = (source: unknown): boolean =>
    typeof source === 'function' ||
    FIGURES.indexOf(source as string) >= 0 ||
    /^timing\.[\w-]{1,64}$/.test(source as string);
  const isValid = (key: string): boolean =>
    /^custom_([1-9]|1\d|20)$/.test(key) && isSource(input[key]);
  return Object.keys(input).length > 0 && Object.keys(input).every(isValid);
}

/**
 * Mux filters and groups by equal text, so an exact number would give every view a group of its
 * own.
 */
function band(value: number, unit: string): string {
  if (!value) return '0' + unit;
  const passed = EDGES.filter((edge) => edge <= value).length;
  const low = EDGES[passed - 1] || 0;
  const high = EDGES[passed];
  return high ? `${low}-${high}${unit}` : `${low}+${unit}`;
}

function toText(source: Source, figures: ViewFigures | undefined, timings: ViewTimings): string {
  const name = typeof source === 'string' && timingName(source);
  if (name) return timings[name] ? band(timings[name].max, 'ms') : NO_SAMPLES;
  if (!figures) return NO_SAMPLES;
  if (typeof source === 'function') return String(source(figures, timings));
  // A view that was busy throughout belongs in 50-100%.
  if (source === 'busyShare') {
    return band(Math.min((100 * figures.busyMs) / figures.observedMs, 99), '%');
  }
  return band(figures[source as FigureName], source === 'hangRate' ? 's/h' : 'ms');
}

export function toData(
  dimensions: Dimensions,
  figures: ViewFigures | undefined,
  timings: ViewTimings,
): Labels {
  const data: Labels = {};
  (Object.keys(dimensions) as (keyof Dimensions)[]).forEach((key) => {
    data[key] = toText(dimensions[key]!, figures, timings);
  });
  return data;
}
