// Reads a budget. A mistake in one is refused: an ignored limit is a test that always passes.
import { isObject } from '../labels.js';
import type { Selection } from './distribution.js';
import { fail } from './failure.js';

/** Limits are milliseconds. At least one is needed. */
export interface Budget extends Selection {
  /** Any percentile, such as `p50`, `p95` or `'p99.9'`. */
  [percentile: `p${number}`]: number;
  max?: number;
  /**
   * Default: enough to put 10 samples above each percentile (1,000 for `p99`), and 200 at the
   * least for any signal but a timing.
   */
  minSamples?: number;
}

export interface Limit {
  name: string;
  percent: number;
  ms: number;
}

const LEAST_SAMPLES = 200;
const LEAST_TAIL_SAMPLES = 10;
const PERCENTILE = /^p\d\d?(\.\d+)?$/;

function demand(isValid: unknown, name: string, rule: string): void {
  if (!isValid) fail('invalid-budget', name + ' must be ' + rule);
}

export function readBudget(budget: Budget): { limits: Limit[]; minSamples: number } {
  const limits: Limit[] = [];
  // `lag` samples are many to a stall, but each timing is an event of its own.
  let needed = /^timing\./.test(budget?.signal || '') ? 1 : LEAST_SAMPLES;
  Object.keys(budget || {}).forEach((name) => {
    const value = budget[name as keyof Budget];
    if (name === 'context')
      return demand(value === undefined || isObject(value), name, 'an object of labels');
    if (name === 'signal') return;
    const isNumber = typeof value === 'number' && isFinite(value);
    if (name === 'minSamples')
      return demand(value === undefined || (isNumber && value >= 1), name, '1 or more');
    demand(
      name === 'max' || PERCENTILE.test(name),
      name,
      'a percentile like p90, max, signal, context or minSamples',
    );
    demand(isNumber && value >= 0, name, 'a number of milliseconds');
    const percent = name === 'max' ? 100 : Number(name.slice(1));
    if (percent < 100)
      needed = Math.max(needed, Math.round((LEAST_TAIL_SAMPLES * 100) / (100 - percent)));
    limits.push({ name, percent, ms: value as number });
  });
  demand(limits.length, 'the budget', 'an object with a limit, like { p90: 50 }');
  return { limits, minSamples: budget.minSamples || needed };
}
