// Checks and merges labels.
import { demand } from './errors.js';
import type { Labels } from './types.js';

/** Checked changes: `null` removes a key. */
export type Changes = Record<string, string | null>;

const MAX_LABELS = 24;
const MAX_KEY_CHARS = 64;
const MAX_VALUE_CHARS = 256;

export function isObject(value: unknown): value is Record<string, unknown> {
  return !!value && typeof value === 'object' && !Array.isArray(value);
}

export function assign<T extends object>(target: T, source: Partial<T>): T {
  (Object.keys(source) as (keyof T)[]).forEach((key) => (target[key] = source[key] as T[keyof T]));
  return target;
}

/**
 * Half a surrogate pair, which a cut can leave, makes strict JSON readers refuse the whole summary.
 */
function toText(value: unknown): string {
  return String(value)
    .slice(0, MAX_VALUE_CHARS)
    .replace(/[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]/g, (unit) =>
      unit[1] ? unit : '\ufffd',
    );
}

export function checkChanges(name: string, input: unknown): Changes {
  demand(isObject(input), name, 'an object');
  const changes: Changes = {};
  Object.keys(input).forEach((key) => {
    demand(
      key && key.length <= MAX_KEY_CHARS,
      name,
      'keyed by 1 to ' + MAX_KEY_CHARS + ' characters',
    );
    const value = input[key];
    changes[toText(key)] = value === null || value === undefined ? null : toText(value);
  });
  return changes;
}

/** A new object with sorted keys, so that equal labels give equal JSON. */
export function merge(base: Changes, changes: Changes): Labels {
  const all = assign(assign({} as Changes, base), changes);
  const labels: Labels = {};
  Object.keys(all)
    .sort()
    .forEach((key) => {
      const value = all[key];
      if (typeof value === 'string') labels[key] = value;
    });
  return labels;
}

/** Applies what the app passed as `name` to `base`. */
export function change(name: string, base: Changes, input: unknown, max = MAX_LABELS): Labels {
  const labels = merge(base, checkChanges(name, input));
  demand(Object.keys(labels).length <= max, name, 'at most ' + max + ' labels');
  return labels;
}
