// A sink that keeps summaries for a test to look at.
import type { SinkObject, Summary } from '../types.js';

export interface MemorySink extends SinkObject {
  /** In order of arrival. */
  summaries: Summary[];
}

let sinks = 0;

export function memorySink(): MemorySink {
  const summaries: Summary[] = [];
  return {
    id: 'memory#' + sinks++,
    summaries,
    persist: false,
    send: (summary) => void summaries.push(summary),
  };
}
