// Holds the readings of one window, within the size that evidence may have.
import { toJson } from '../json.js';
import type { Labels } from '../types.js';
import type { MemoryEvidence, MemoryFacts, MemoryPoint, MemorySeries } from './types.js';

// 7 series of 60 points of up to 31 characters, the contexts and the facts stay under the limit of
// 16,384.
const MAX_POINTS = 60;
const MAX_CONTEXT_CHARS = 2000;
/** The rest is kept for contexts that are cut down to their screen. */
const MAX_WHOLE_CONTEXT_CHARS = 1500;
const MAX_VALUE = 1e12;
const OVERFLOW_CONTEXT = '{"overflow":"true"}';

interface Series {
  points: MemoryPoint[];
  /** How many readings each point stands for. */
  stride: number;
  /** How many more the last point takes. */
  room: number;
}

export interface Log {
  add(name: MemorySeries, ms: number, context: Labels, value: unknown): void;
  note(facts: MemoryFacts): void;
  /** `undefined` if there is nothing to tell. */
  evidence(): MemoryEvidence | undefined;
}

/** Engines answer 0 for what they cannot measure. Only a CPU can truly be at 0. */
export function isAmount(value: unknown): value is number {
  return typeof value === 'number' && value >= 1 && value < MAX_VALUE;
}

function isLoad(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && value <= 1;
}

/**
 * Of two readings of the memory in use, the lower is nearer the floor. For other figures that would
 * be a bias.
 */
function choose(name: MemorySeries, earlier: MemoryPoint, later: MemoryPoint): MemoryPoint {
  const hasFloor = name !== 'nodes' && name !== 'available' && name !== 'cpuLoad';
  return hasFloor && later[2] < earlier[2] ? later : earlier;
}

function append(name: MemorySeries, series: Series, point: MemoryPoint): void {
  const { points } = series;
  if (series.room) {
    series.room--;
    points.push(choose(name, points.pop()!, point));
    return;
  }
  if (points.length === MAX_POINTS) {
    for (let index = 0; index < points.length; index++) {
      points.splice(index, 2, choose(name, points[index]!, points[index + 1]!));
    }
    series.stride *= 2;
  }
  points.push(point);
  series.room = series.stride - 1;
}

export function createLog(): Log {
  const evidence: MemoryEvidence = { contexts: [], series: {} };
  const allSeries: Partial<Record<MemorySeries, Series>> = {};
  const contexts: string[] = [];

  function fits(json: string, maxChars: number): boolean {
    return contexts.indexOf(json) >= 0 || (contexts.join() + json).length <= maxChars;
  }

  function indexOf(context: Labels): number {
    // The screen is what a leak is placed by, so it is kept for as long as anything fits.
    const whole = toJson(context);
    const screenOnly = toJson({ screen: context.screen });
    let json = OVERFLOW_CONTEXT;
    if (fits(whole, MAX_WHOLE_CONTEXT_CHARS)) json = whole;
    else if (fits(screenOnly, MAX_CONTEXT_CHARS)) json = screenOnly;
    if (contexts.indexOf(json) < 0) {
      contexts.push(json);
      evidence.contexts.push(JSON.parse(json));
    }
    return contexts.indexOf(json);
  }

  return {
    add(name, ms, context, value) {
      const isValid = name === 'cpuLoad' ? isLoad : isAmount;
      if (!isValid(value)) return;
      const rounded = name === 'cpuLoad' ? Math.round(value * 1000) / 1000 : Math.round(value);
      const series = (allSeries[name] ||= {
        points: (evidence.series[name] = []),
        stride: 1,
        room: 0,
      });
      append(name, series, [Math.round(ms), indexOf(context), rounded]);
    },
    note(facts) {
      (Object.keys(facts) as (keyof MemoryFacts)[]).forEach(
        (key) => (evidence[key] = facts[key] as never),
      );
    },
    evidence: () => (contexts.length ? evidence : undefined),
  };
}
