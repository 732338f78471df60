// Turns a view's figures into the text of Mux's custom dimensions.
import { isObject } from '../../labels.js';
import type { Labels } from '../../types.js';
import type { ViewFigures } from './view.js';

export type FigureName = 'busyShare' | 'hangRate' | 'p50' | 'p90' | 'p99' | 'max';

/**
 * By `custom_1` to `custom_20`: a figure to report as a band, or a function that makes the text.
 */
export type Dimensions = Record<
  `custom_${number}`,
  FigureName | ((figures: ViewFigures) => string)
>;

const FIGURES = ['busyShare', 'hangRate', 'p50', 'p90', 'p99', 'max'];
const EDGES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];
const NO_SAMPLES = 'none';

export const DIMENSIONS_RULE =
  'dimensions must map custom_1 to custom_20 to a function or to ' + FIGURES.join(', ');

export function areDimensions(input: unknown): input is Dimensions {
  if (!isObject(input)) return false;
  const isValid = (key: string): boolean =>
    /^custom_([1-9]|1\d|20)$/.test(key) &&
    (typeof input[key] === 'function' || FIGURES.indexOf(input[key] as string) >= 0);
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

export function toData(dimensions: Dimensions, figures: ViewFigures | undefined): Labels {
  const data: Labels = {};
  (Object.keys(dimensions) as (keyof Dimensions)[]).forEach((key) => {
    const source = dimensions[key]!;
    if (!figures) data[key] = NO_SAMPLES;
    else if (typeof source === 'function') data[key] = String(source(figures));
    // A view that was busy throughout belongs in 50-100%.
    else if (source === 'busyShare')
      data[key] = band(Math.min((100 * figures.busyMs) / figures.observedMs, 99), '%');
    else data[key] = band(figures[source], source === 'hangRate' ? 's/h' : 'ms');
  });
  return data;
}
