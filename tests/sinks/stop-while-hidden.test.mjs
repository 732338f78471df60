// A Datadog SDK sink sends nothing on hide, so `stop` must not let go of the only copy of that
// summary.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { Page } from '../support/simulated-page.mjs';

const SCRIPT = readFileSync(
  new URL('../../dist/loopscope.datadog.min.js', import.meta.url),
  'utf8',
);

async function launch({ globals, ...options }) {
  const page = new Page({ globals });
  page.evaluate(SCRIPT);
  const seqs = [];
  const sdk = {
    getInitConfiguration: () => ({}),
    logger: { info: (_, { loopscope }) => seqs.push(loopscope.seq) },
  };
  const { probe } = await page.run({
    sink: page.window.Loopscope.datadogLogsSink({ sdk }),
    ...options,
  });
  await page.idle(5000);
  return { page, probe, seqs };
}

for (const [reason, setup] of [
  ['persist is off', { persist: false }],
  ['there is no storage', { globals: { localStorage: undefined } }],
]) {
  test(`where ${reason}, stop hands the summary of a hide to the SDK, once`, async () => {
    for (const hearsFirst of [true, false]) {
      const { page, probe, seqs } = await launch(setup);
      if (hearsFirst) page.setHidden(true);
      else page.window.document.hidden = true;
      probe.stop();
      assert.deepEqual([seqs, page.pending], [[0], []]);
    }
  });
}

test('stop does not repeat a summary that was handed over on return', async () => {
  const { page, probe, seqs } = await launch({ persist: false });
  page.setHidden(true);
  page.setHidden(false);
  await page.idle(1000);
  probe.stop();
  assert.deepEqual(seqs, [0, 1]);
});

test('a stored summary waits for the next launch, and one without consent goes nowhere', async () => {
  const stored = await launch({});
  stored.page.setHidden(true);
  stored.probe.stop();
  const withdrawn = await launch({ persist: false });
  withdrawn.page.setHidden(true);
  withdrawn.probe.setConsent(false);
  withdrawn.probe.stop();
  assert.deepEqual([stored.seqs, stored.page.device.records.length, withdrawn.seqs], [[], 1, []]);
});
