import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertBudget } from '../../dist/esm/testing.js';
import { repeat, sliceOf, summaryOf } from './summaries.mjs';

const quick = (count, context, fields) => summaryOf([sliceOf(repeat(count, 0.2), context)], fields);
const recordingOf = (summaries, fields) => ({
  status: 'running',
  errors: [],
  summaries,
  ...fields,
});
const refuses = (measured, budget, code, message) =>
  assert.throws(() => assertBudget(measured, budget), { code, message });

test('a run within its budget passes and gives the merged samples', () => {
  const samples = assertBudget(recordingOf([quick(150), quick(50)]), { p50: 0.2, p90: 1, max: 1 });
  assert.deepEqual([samples.count, samples.max], [200, 0.2]);
});

test('recordings and bare summaries merge', () => {
  assert.equal(
    assertBudget([recordingOf([quick(100)]), quick(60), recordingOf([quick(40)])], { p90: 1 })
      .count,
    200,
  );
  assert.equal(assertBudget(quick(200), { p90: 1 }).count, 200);
});

test('a percentile is of all samples, not of each window', () => {
  const slow = (count) => summaryOf([sliceOf(repeat(count, 100))]);
  assertBudget([quick(180), slow(20)], { p90: 50 });
  refuses([quick(179), slow(21)], { p90: 50 }, 'over-budget', /p90 is 100\.\d+ ms, limit 50 ms/);
});

test('a failure names each broken limit, and says what was measured', () => {
  const summary = summaryOf([
    sliceOf([...repeat(150, 0.2), ...repeat(50, 300)], { screen: 'home' }),
  ]);
  refuses(
    summary,
    { context: { screen: 'home' }, p50: 5, p90: 50, max: 250 },
    'over-budget',
    'Loopscope: lag in {"screen":"home"} is over budget: p90 is 301.055 ms, limit 50 ms; max is 301.055 ms, limit 250 ms.\n' +
      '200 samples: p50 0.2 ms, p90 301.1 ms, p99 301.1 ms, max 301.1 ms.\n' +
      'Profile the scenario and split its long tasks.',
  );
});

test('a slow screen does not count against another', () => {
  const summary = summaryOf([
    sliceOf(repeat(200, 1), { screen: 'home' }),
    sliceOf(repeat(200, 90), { screen: 'epg' }),
  ]);
  assertBudget(summary, { context: { screen: 'home' }, max: 5 });
  refuses(summary, { max: 5 }, 'over-budget', /max is 90/);
});

test('a higher percentile needs more samples', () => {
  for (const [name, needed] of Object.entries({
    max: 200,
    p50: 200,
    p95: 200,
    p99: 1000,
    'p99.9': 10_000,
  })) {
    assertBudget(quick(needed), { [name]: 1 });
    refuses(
      quick(needed - 1),
      { [name]: 1 },
      'too-few-samples',
      new RegExp(`${needed - 1} of the ${needed} needed`),
    );
  }
});

test('minSamples replaces the default in either direction', () => {
  assertBudget(quick(20), { p99: 1, minSamples: 20 });
  refuses(
    quick(200),
    { p50: 1, minSamples: 500 },
    'too-few-samples',
    /at least 2\.5 times as long/,
  );
});

test('no samples is a failure that names the likely cause', () => {
  refuses([], { p90: 1 }, 'too-few-samples', /No summary arrived/);
  refuses(
    recordingOf([], { status: 'no-consent' }),
    { p90: 1 },
    'too-few-samples',
    /status was no-consent/,
  );
  const home = quick(200, { screen: 'home' });
  refuses(
    home,
    { context: { screen: 'hom' }, p90: 1 },
    'too-few-samples',
    /Contexts seen: \{"screen":"home"\}/,
  );
  refuses(home, { signal: 'lags', p90: 1 }, 'too-few-samples', /of lags: 0 .* Check the signal/);
});

test('a probe that failed or never ran fails the test, however many good samples there are', () => {
  const good = recordingOf([quick(500)]);
  refuses(
    [good, recordingOf([], { status: 'never-started' })],
    { p90: 1 },
    'not-measured',
    /never ran/,
  );
  refuses({ ...good, status: 'failed' }, { p90: 1 }, 'not-measured', /the probe failed/);
  refuses(
    { ...good, errors: ['context must be an object'] },
    { p90: 1 },
    'not-measured',
    /context must be an object/,
  );
});

test('a stall too long to sample fails the test', () => {
  const frozen = quick(500, {}, { dropped: { hidden: 0, gap: 1, gapMs: 31_000 } });
  refuses(frozen, { p90: 1 }, 'not-measured', /blocked or suspended for 31000 ms/);
});

test('lost summaries and mixed sample intervals fail the test', () => {
  refuses(quick(500, {}, { dropped: { summaries: 2 } }), { p90: 1 }, 'not-measured', /lost/);
  const sparse = quick(5, {}, { probe: { sampleIntervalMs: 1000 } });
  refuses([quick(500), sparse], { p90: 1 }, 'not-measured', /sampleIntervalMs changed/);
});

test('samples that lost their labels fail a budget for a context, but not one for the whole run', () => {
  const summaries = [quick(500, { screen: 'home' }), quick(5, { overflow: 'true' })];
  refuses(summaries, { context: { screen: 'home' }, p90: 1 }, 'not-measured', /too many contexts/);
  assertBudget(summaries, { p90: 1 });
});

test('what is not a recording is refused', () => {
  for (const measured of [undefined, null, 'text', {}, [null], Promise.resolve(quick(500))]) {
    refuses(measured, { p90: 1 }, 'not-measured', /pass a recording or summaries/);
  }
});

test('a budget with a mistake is refused, not ignored', () => {
  const mistakes = [
    { P99: 1 },
    { p100: 1 },
    { p999: 1 },
    { screen: 'home' },
    { context: 'home' },
    { minSamples: 0 },
  ];
  const limits = ['50', NaN, Infinity, -1, undefined, null].map((p50) => ({ p50 }));
  for (const mistake of [...mistakes, ...limits]) {
    refuses(
      quick(500),
      { p90: 1, ...mistake },
      'invalid-budget',
      new RegExp(`${Object.keys(mistake)[0]} must be`),
    );
  }
  for (const budget of [undefined, {}, { signal: 'lag' }])
    refuses(quick(500), budget, 'invalid-budget', /a limit/);
});

test('a timing needs only enough samples for its percentile', () => {
  const signal = 'timing.screen-change';
  const timed = (count) => summaryOf([sliceOf(repeat(count, 300), { screen: 'details' }, signal)]);
  assert.equal(assertBudget(timed(1), { signal, max: 400 }).count, 1);
  assert.equal(assertBudget(timed(20), { signal, p50: 400 }).count, 20);
  refuses(timed(19), { signal, p50: 400 }, 'too-few-samples', /19 of the 20/);
  refuses(timed(1), { signal, max: 250 }, 'over-budget', /timing\.screen-change is over budget/);
  refuses(timed(1), { signal: 'timing.typo', max: 400 }, 'too-few-samples', /0 of the 1/);
});
