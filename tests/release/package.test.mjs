// Today's package keeps the released names, and takes over what the release left on a device.
import { test } from 'node:test';
import { ROOT } from '../../scripts/lib/run.mjs';
import { relaunch, useEverything } from './support/device.mjs';
import { assertNamesKept, assertValuesKept, readJsonFixture } from './support/fixtures.mjs';
import { listDeclarations, listExports } from './support/package-names.mjs';

const released = readJsonFixture('package-names.json');

test('every import and script keeps its exports', async () => {
  assertNamesKept(await listExports(ROOT), released.exports);
});

test('every declared type keeps its options, methods, fields and values', () => {
  assertNamesKept(listDeclarations(ROOT), released.declarations);
});

for (const script of ['loopscope.min.js', 'loopscope.wasm.min.js', 'loopscope.es5.min.js']) {
  test(`an app that uses all of the release runs on ${script} and sends its fields`, async () => {
    assertNamesKept(await useEverything(ROOT, script), released.inUse);
  });
}

test("the release's backlog, crash marker, order and tier outlast the upgrade", async () => {
  const outcome = await relaunch(ROOT, readJsonFixture('device-storage.json'));
  assertValuesKept(outcome, readJsonFixture('device-relaunch.json'));
});
