// Engines that lack one thing and have the rest.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { Page } from '../support/simulated-page.mjs';
import { assertValidSummary } from '../support/summary.mjs';

const ALL = ['lag', 'task', 'microtask', 'raf', 'frame'];

async function signalsOf(page) {
  const { probe, summaries, errors } = await page.run({ sampleIntervalMs: 10 });
  await page.idle(3000);
  probe.stop();
  assert.deepEqual([errors, page.pending, page.listeners], [[], [], []]);
  assertValidSummary(summaries[0]);
  return Object.keys(summaries[0].slices[0].signals);
}

for (const [missing, absent] of [
  ['cancelAnimationFrame', ['raf', 'frame']],
  ['requestAnimationFrame', ['raf', 'frame']],
  ['MessageChannel', ['task', 'microtask']],
  ['Promise', ['microtask']],
]) {
  test(`without ${missing} every signal but ${absent.join(' and ')} is measured`, async () => {
    assert.deepEqual(
      await signalsOf(new Page({ globals: { [missing]: undefined } })),
      ALL.filter((signal) => !absent.includes(signal)),
    );
  });
}

test('it calls no built-in method that is newer than ES5', async () => {
  const page = new Page();
  page.evaluate(`[
      [Math, 'imul clz32 fround trunc sign log2'],
      [Object, 'assign entries values is setPrototypeOf'],
      [Number, 'isFinite isInteger isNaN'],
      [Array, 'from of'],
      [Array.prototype, 'fill find findIndex includes copyWithin'],
      [String.prototype, 'includes startsWith endsWith repeat padStart'],
      [Object.getPrototypeOf(Uint8Array.prototype), 'fill slice copyWithin forEach map indexOf'],
    ].forEach(([owner, names]) => names.split(' ').forEach((name) => delete owner[name]))`);
  // Loaded again, because the script looks for some of them as it loads.
  page.evaluate(readFileSync(new URL('../../dist/loopscope.es5.min.js', import.meta.url), 'utf8'));
  assert.deepEqual(await signalsOf(page), ALL);
});

for (const [trouble, spoil] of [
  ['missing', (navigator) => delete navigator.sendBeacon],
  ['throwing', (navigator) => (navigator.sendBeacon = () => assert.fail('SecurityError'))],
]) {
  test(`where sendBeacon is ${trouble}, hide sends a request`, async () => {
    const page = new Page();
    const seqs = [];
    page.network = ({ summary }) => (seqs.push(summary.seq), { status: 204 });
    spoil(page.window.navigator);
    const { errors } = await page.run({ sink: page.httpSink() });
    page.setHidden(true);
    await page.idle(100);
    assert.deepEqual([seqs, errors, page.device.records.length], [[0], [], 0]);
  });
}

test('where a request ignores its timeout, one that hangs is still tried again', async () => {
  const page = new Page();
  Object.defineProperty(page.window.XMLHttpRequest.prototype, 'timeout', { set() {} });
  const seqs = [];
  page.network = ({ summary }) => ({
    status: 204,
    afterMs: seqs.push(summary.seq) > 1 ? 10 : Infinity,
  });
  const { probe } = await page.run({ sink: page.httpSink(), flushIntervalMs: 2e9 });
  let done = 0;
  probe.flush(() => done++);
  await page.idle(29_000);
  assert.equal(done, 0);
  await page.idle(4000);
  assert.deepEqual([done, seqs], [1, [0, 0]]);
});
