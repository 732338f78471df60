// Numbers a session's summaries, and adds to them what the engine does not measure.
import type { Meter } from './engine/meter.js';
import { type Closing, SNAPSHOT } from './engine/types.js';
import type { Device } from './identity/index.js';
import { pageAgeMs } from './launch.js';
import type { Labels, Summary, Tier } from './types.js';

export interface Summaries {
  /** Whether no window has been closed yet. */
  isFirst(): boolean;
  /** Leaves out a `seq`, because another page has used it. */
  skipSeq(): void;
  countError(): void;
  countHidden(count: number): void;
  setLaunchMs(launchMs: number | undefined): void;
  /** The open window's summary. All but a snapshot use up the `seq` and the counts. */
  take(meter: Meter, closing: Closing, tier: Tier): Summary | undefined;
  discardCounts(): void;
}

export function createSummaries(device: Device, readCohort: () => number | undefined): Summaries {
  let seq = 0;
  let errors = 0;
  let hidden = 0;
  let launchMs: number | undefined;

  function discardCounts(): void {
    errors = 0;
    hidden = 0;
    launchMs = undefined;
  }

  return {
    isFirst: () => seq === 0,
    skipSeq: () => seq++,
    countError: () => errors++,
    countHidden: (count) => (hidden += count),
    setLaunchMs: (ms) => (launchMs = ms),
    take(meter, closing, tier) {
      const isClosing = closing !== SNAPSHOT;
      // Read before the plugins close, which takes time.
      const closedAtMs = pageAgeMs();
      const summary = meter.take(closing, isClosing ? seq++ : seq, device.labels());
      if (summary) {
        const cohort = readCohort();
        if (cohort !== undefined) summary.cohort = cohort;
        if (closedAtMs !== undefined) summary.ageMs = Math.max(closedAtMs - summary.durationMs, 0);
        summary.tier = tier;
        summary.errors = errors;
        summary.dropped.hidden += hidden;
        if (launchMs !== undefined) summary.launchMs = launchMs;
      }
      if (isClosing) discardCounts();
      return summary;
    },
    discardCounts,
  };
}

/** Turns a snapshot into the empty summary that the next launch sends if this session dies. */
export function toCrashReport(snapshot: Summary, context: Labels): Summary {
  // The window itself may yet deliver it.
  delete snapshot.launchMs;
  snapshot.unclean = true;
  snapshot.durationMs = 0;
  snapshot.errors = 0;
  snapshot.slices = [{ context, activeMs: 0, signals: {} }];
  snapshot.dropped = { hidden: 0, gap: 0, gapMs: 0 };
  return snapshot;
}
