// The evidence that the memory plugin adds to a summary.
import type { Labels } from '../types.js';

/**
 * `agent`, `heap`, `coarseHeap` and `app` are bytes in use, by source. `available` is bytes;
 * `cpuLoad` is 0 to 1.
 */
export type MemorySeries =
  'agent' | 'heap' | 'coarseHeap' | 'app' | 'nodes' | 'available' | 'cpuLoad';

/** `ms` is how long the session had been measuring; `context` is an index of `contexts`. */
export type MemoryPoint = [ms: number, context: number, value: number];

/** What is known beside the readings. */
export interface MemoryFacts {
  /** The most bytes that the JavaScript heap may take. */
  heapLimit?: number;
  /** `performance.memory` stood still, and its repeats were left out. */
  frozen?: true;
  /** The largest parts of the latest `agent` reading, under the names that the engine gave. */
  breakdown?: [types: string, bytes: number][];
}

export interface MemoryEvidence extends MemoryFacts {
  contexts: Labels[];
  series: Partial<Record<MemorySeries, MemoryPoint[]>>;
}

/**
 * Takes a gauge's reading. With no value, or one that is no measurement, it only ends the request.
 */
export type Answer = (series?: MemorySeries, value?: unknown, facts?: MemoryFacts) => void;

/**
 * Reads one figure and answers once, now or later. It may throw instead, as where the engine lacks
 * the API.
 */
export type Gauge = (answer: Answer) => void;
