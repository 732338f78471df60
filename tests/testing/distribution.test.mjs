import assert from 'node:assert/strict';
import { test } from 'node:test';
import { distribution, memorySink, readHistogram } from '../../dist/esm/testing.js';
import { encode, histogramOf, repeat, sliceOf, summaryOf } from './summaries.mjs';

/** Seeded, and spread evenly over the orders of magnitude from 1 µs to 60 s. */
function randomSamples(seed, count) {
  let state = seed;
  return Array.from(
    { length: count },
    () => 60_000_000 ** ((state = (state * 48271) % 2147483647) / 2147483647) / 1000,
  );
}

test('merged windows have the percentiles that hdr-histogram-js finds in all their samples', () => {
  for (let seed = 1; seed <= 40; seed++) {
    const windows = [1, 9 * seed, 999 - 9 * seed].map((count, index) =>
      randomSamples(1e6 * seed + index, count),
    );
    const ours = distribution(windows.map((samples) => summaryOf([sliceOf(samples)])));
    const theirs = histogramOf(windows.flat());
    assert.equal(ours.count, theirs.totalCount);
    for (const percent of [0.1, 1, 16.1, 25, 50, 75, 90, 95, 99, 99.9, 100]) {
      assert.equal(
        ours.percentile(percent),
        theirs.getValueAtPercentile(percent) / 1000,
        `seed ${seed}, p${percent}`,
      );
    }
    assert.equal(ours.max, theirs.getValueAtPercentile(100) / 1000);
  }
});

test('a count that takes several bytes is read whole', () => {
  assert.deepEqual(readHistogram(encode(repeat(70_000, 0.1))), [{ ms: 0.1, count: 70_000 }]);
});

test('a deflated histogram is refused, not misread', () => {
  assert.throws(() => readHistogram(encode(randomSamples(1, 500), 9)), /hdr-histogram-js/);
});

test('a summary that arrived twice counts once, and the same seq of another session counts too', () => {
  const summary = summaryOf([sliceOf([1, 2])]);
  assert.equal(distribution([summary, summary, { ...summary, session: 'b' }]).count, 4);
});

test('a selection takes one signal from the slices that have all its labels', () => {
  const summaries = [
    summaryOf([
      sliceOf([1], { screen: 'home', activity: 'idle' }),
      sliceOf([1, 1], { screen: 'home', activity: 'navigating' }),
      sliceOf([1, 1, 1, 1], { screen: 'player' }, 'frame'),
    ]),
  ];
  assert.equal(distribution(summaries, { context: { screen: 'home' } }).count, 3);
  assert.equal(distribution(summaries, { context: { screen: 'home', activity: 'idle' } }).count, 1);
  assert.equal(distribution(summaries, { signal: 'frame' }).count, 4);
});

test('without samples a percentile is NaN, not zero', () => {
  assert.equal(distribution([]).percentile(90), NaN);
});

test('memory sinks keep their summaries apart and can share a probe', () => {
  const [first, second] = [memorySink(), memorySink()];
  first.send('summary');
  assert.deepEqual([first.summaries, second.summaries], [['summary'], []]);
  assert.notEqual(first.id, second.id);
});
