// Runs the test suite that `qs` ships in its package, as it is and instrumented.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { fromTests } from './support/packages.mjs';

const TAPE = fileURLToPath(new URL('node_modules/tape/bin/tape', import.meta.url));
const INSTRUMENT = fileURLToPath(new URL('support/instrument-requires.cjs', import.meta.url));

function runSuite(...nodeFlags) {
  const args = [...nodeFlags, TAPE, 'test/**/*.js'];
  const cwd = dirname(fromTests.resolve('qs/package.json'));
  const options = { cwd, encoding: 'utf8', maxBuffer: Infinity };
  const { stdout, stderr, status } = spawnSync(process.execPath, args, options);
  return { status, results: stdout.match(/^(not )?ok \d+/gm), stderr };
}

it('qs passes its own tests as well with checkpoints as without', (t) => {
  const plain = runSuite();
  assert.equal(plain.status, 0, plain.stderr);
  assert.ok(plain.results.length > 800, String(plain.results.length));
  const instrumented = runSuite('--require', INSTRUMENT);
  assert.deepEqual([instrumented.status, instrumented.results], [0, plain.results]);
  const checkpoints = Number(/^(\d+) checkpoints/m.exec(instrumented.stderr)[1]);
  assert.ok(checkpoints > 10_000, instrumented.stderr);
  t.diagnostic(`${plain.results.length} assertions, ${checkpoints} checkpoints passed`);
});
