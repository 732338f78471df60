// The verdict of a latency test. It needs no page, so it also runs in Node.
import { toJson } from '../json.js';
import { type Budget, readBudget } from './budget.js';
import { type Distribution, distribution } from './distribution.js';
import { type Evidence, gatherEvidence, type Measured } from './evidence.js';
import { fail } from './failure.js';

const toText = (ms: number): string => Math.round(ms * 10) / 10 + ' ms';

/** Why there may be too few samples, most likely cause first. */
function advise({ summaries, idleStatus }: Evidence, found: number, needed: number): string {
  const contexts: Record<string, true> = {};
  summaries.forEach(({ slices }) =>
    slices.forEach(({ context }) => (contexts[toJson(context)] = true)),
  );
  const status = idleStatus ? "The probe's status was " + idleStatus + '. ' : '';
  if (found)
    return (
      status +
      'Run the scenario at least ' +
      Math.ceil((10 * needed) / found) / 10 +
      ' times as long.'
    );
  if (!summaries.length)
    return status + 'No summary arrived: check that the probe runs, and stop it first.';
  return (
    status + 'Check the signal and the labels. Contexts seen: ' + Object.keys(contexts).join(' ')
  );
}

/** Returns the merged samples if they prove that the budget was kept, or throws a `BudgetError`. */
export function assertBudget(measured: Measured, budget: Budget): Distribution {
  const { limits, minSamples } = readBudget(budget);
  const evidence = gatherEvidence(measured, budget);
  const samples = distribution(evidence.summaries, budget);
  const { count, percentile } = samples;
  const subject =
    (budget.signal || 'lag') + (budget.context ? ' in ' + toJson(budget.context) : '');

  if (count < minSamples) {
    const advice = advise(evidence, count, minSamples);
    fail(
      'too-few-samples',
      `too few samples of ${subject}: ${count} of the ${minSamples} needed. ${advice}`,
    );
  }
  const breaches = limits
    .filter(({ percent, ms }) => percentile(percent) > ms)
    .map(({ name, percent, ms }) => `${name} is ${percentile(percent)} ms, limit ${ms} ms`);
  if (breaches.length) {
    const shape = [50, 90, 99]
      .map((percent) => `p${percent} ${toText(percentile(percent))}`)
      .join(', ');
    fail(
      'over-budget',
      `${subject} is over budget: ${breaches.join('; ')}.\n${count} samples: ${shape}, max ${toText(samples.max)}.\n` +
        'Profile the scenario and split its long tasks.',
    );
  }
  return samples;
}
