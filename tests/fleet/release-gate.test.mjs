// The example of a release gate, as its README runs it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { it } from 'node:test';
import { ROOT } from '../../scripts/lib/run.mjs';

it('fails the slower build, in Markdown', () => {
  const script = join(ROOT, 'examples/release-gate/gate.mjs');
  const { status, stdout, stderr } = spawnSync(process.execPath, [script], {
    encoding: 'utf8',
    timeout: 600_000,
  });
  assert.equal(status, 1, stdout + stderr);
  assert.match(stdout, /^### Loopscope\n\n\*\*Regression: p90 lag went from/);
  for (const side of ['base', 'candidate'])
    assert.ok(stdout.includes(`| ${side} | build=${side} | 5 |`), stdout);
});
