// Decides whether an event carries the device's time.
//
// Mixpanel spots a repeat by its `time`, but discards an event dated over five days ago. One with
// no time gets its arrival.
import type { Summary } from '../../types.js';

/** Five days, less half a day for a clock in the wrong time zone. */
const OLDEST_MS = 4.5 * 86400000;
/**
 * 2025-01-01, before this package existed. A set that has not reached a time server starts at 1970
 * or its build date.
 */
const EARLIEST_CREDIBLE = 1735689600000;
const CLOCK_SLACK_MS = 60000;

/**
 * The end of the window, the same on every attempt, or nothing where Mixpanel would discard or
 * change it.
 */
export function eventTime(summary: Summary): number | undefined {
  const end = summary.start + summary.durationMs;
  const ageMs = (summary.sent || Date.now()) - end;
  return end >= EARLIEST_CREDIBLE && ageMs > -CLOCK_SLACK_MS && ageMs < OLDEST_MS ? end : undefined;
}
