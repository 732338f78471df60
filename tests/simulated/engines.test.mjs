import assert from 'node:assert/strict';
import test from 'node:test';
import { Page, seededRandom } from '../support/simulated-page.mjs';
import { assertValidSummary } from '../support/summary.mjs';

const MEMORY_BUDGET_BYTES = 256 * 1024;

/** Stalls of every size in more contexts than fit. */
async function playHardSession(page, seed, steps) {
  const random = seededRandom(seed);
  const { probe, summaries, errors } = await page.run({ sampleIntervalMs: 10, persist: false });
  for (let step = 0; step < steps; step++) {
    // The longest stall that still counts, cut into pieces by context changes: the worst case for
    // memory.
    const pieces = step % 40 === 39 ? Array(58).fill(500) : [10 ** (random() * 3.3)];
    for (const ms of pieces) {
      probe.setContext({ screen: Math.floor(random() * 30) });
      page.block(ms);
    }
    await page.idle(random() * 100 + 30);
  }
  probe.stop();
  assert.deepEqual(errors, []);
  return summaries;
}

test('both engines give byte-identical summaries, and hdr-histogram-js reads them', async () => {
  const [wasm, js] = await Promise.all(
    ['loopscope.wasm.min.js', 'loopscope.es5.min.js'].map((script) =>
      playHardSession(new Page({ script }), 7, 200),
    ),
  );
  assert.deepEqual([wasm[0].probe.engine, js[0].probe.engine], ['wasm', 'js']);
  const measured = (summaries) =>
    JSON.stringify(
      summaries.map(({ slices, dropped, durationMs }) => [slices, dropped, durationMs]),
    );
  assert.equal(measured(wasm), measured(js));
  assert.ok(
    wasm.some(({ slices }) => slices.at(-1).context.overflow === 'true' && slices.length === 25),
  );
  wasm.forEach(assertValidSummary);
});

test('linear memory stays within its budget in the worst case', async () => {
  const page = new Page({ script: 'loopscope.wasm.min.js' });
  await playHardSession(page, 8, 1500);
  assert.ok(
    page.memories[0].buffer.byteLength <= MEMORY_BUDGET_BYTES,
    `${page.memories[0].buffer.byteLength} bytes`,
  );
});

const refuse = () => Promise.reject(new Error('refused'));
for (const [reason, WebAssembly] of [
  ['absent', undefined],
  ['invalid', { instantiate: refuse }],
  ['throwing', { instantiate: () => assert.fail('thrown') }],
  ['never ready', { instantiate: () => new Promise(() => {}) }],
]) {
  test(`when wasm is ${reason} the default build falls back, and the wasm build says that it failed`, async () => {
    const outcomes = [];
    for (const script of ['loopscope.min.js', 'loopscope.wasm.min.js']) {
      const page = new Page({ script, globals: { WebAssembly } });
      const { probe, errors } = await page.run();
      probe.ready((status) =>
        outcomes.push([status, probe.snapshot()?.probe.engine, errors.map((error) => error.code)]),
      );
      await page.idle(21_000);
    }
    assert.deepEqual(outcomes, [
      ['running', 'js', []],
      ['failed', undefined, ['engine-failed']],
    ]);
  });
}

test('two probes in one page do not share state', async () => {
  const page = new Page({ script: 'loopscope.min.js' });
  const first = await page.run({ context: { owner: 'first' } });
  const second = await page.run({ context: { owner: 'second' } });
  first.probe.stop();
  await page.idle(10_000);
  second.probe.stop();
  assert.deepEqual(
    [first, second].map(({ summaries }) =>
      summaries.map(({ slices }) => [slices[0].context.owner, slices[0].activeMs]),
    ),
    [[['first', 0]], [['second', 10_000]]],
  );
});

test('it measures with no Promise, performance.now, MessageChannel, frames, storage or newer built-ins', async () => {
  const missing = [
    'performance',
    'MessageChannel',
    'requestAnimationFrame',
    'localStorage',
    'WebAssembly',
    'crypto',
  ];
  const globals = Object.fromEntries(
    [...missing, 'Promise', 'Symbol', 'Map'].map((name) => [name, undefined]),
  );
  const page = new Page({ script: 'loopscope.min.js', globals });
  const { probe, summaries, errors } = await page.run({ sampleIntervalMs: 10 });
  await page.idle(1000);
  probe.stop();
  assertValidSummary(summaries[0]);
  assert.deepEqual([Object.keys(summaries[0].slices[0].signals), errors], [['lag'], []]);
});
