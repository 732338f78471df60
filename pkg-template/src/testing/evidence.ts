// Gathers the summaries of a test run, and refuses a run whose histograms could hide a stall.
import type { Summary } from '../types.js';
import type { Selection } from './distribution.js';
import { fail } from './failure.js';
import type { Recording } from './recorder.js';

/** What a recorder gave, or bare summaries. A list, as from several pages, is merged. */
export type Measured = Recording | Summary | readonly (Recording | Summary)[];

export interface Evidence {
  summaries: Summary[];
  /** The state of a probe that was not measuring when its recording ended. */
  idleStatus: string | undefined;
}

function demand(isSound: unknown, message: string): void {
  if (!isSound) fail('not-measured', message);
}

export function gatherEvidence(measured: Measured, { context = {} }: Selection): Evidence {
  let summaries: Summary[] = [];
  let idleStatus: string | undefined;
  ([] as (Recording | Summary)[]).concat(measured).forEach((item) => {
    demand(
      item && ((item as Summary).slices || (item as Recording).errors),
      'pass a recording or summaries (await it)',
    );
    if ('slices' in item) return summaries.push(item);
    demand(
      item.status !== 'never-started',
      'the probe never ran. Make the app start it with recorder.start().',
    );
    demand(
      item.status !== 'failed' && !item.errors.length,
      'the probe failed. Fix this: ' + item.errors.join('; '),
    );
    if (item.status !== 'running') idleStatus = item.status;
    summaries = summaries.concat(item.summaries);
  });
  summaries.forEach(({ dropped, probe, slices }) => {
    demand(
      !dropped?.gap,
      'the page was blocked or suspended for ' + dropped?.gapMs + ' ms, too long to sample.',
    );
    demand(!dropped?.summaries, 'summaries were lost before they reached the sink.');
    demand(
      probe.sampleIntervalMs === summaries[0]!.probe.sampleIntervalMs,
      'sampleIntervalMs changed, which skews percentiles. Use one value for the run.',
    );
    demand(
      !Object.keys(context).length || slices.every((slice) => slice.context.overflow !== 'true'),
      'a window had too many contexts, so samples lost their labels. Use fewer label values.',
    );
  });
  return { summaries, idleStatus };
}
