import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../../scripts/lib/run.mjs';
import { rustEnvironment } from '../../scripts/lib/toolchain.mjs';

test(
  'cargo install from a git URL gives a working command',
  { skip: !existsSync(join(ROOT, '.git')) },
  (t) => {
    const cwd = mkdtempSync(join(tmpdir(), 'loopscope-install-'));
    t.after(() => rmSync(cwd, { recursive: true }));
    // The test's own build has compiled the dependencies in this profile already.
    const reuse = ['--debug', '--target-dir', join(ROOT, 'target')];
    const install = [
      'install',
      '--quiet',
      '--locked',
      '--git',
      pathToFileURL(ROOT).href,
      '--root',
      cwd,
      ...reuse,
    ];
    execFileSync('cargo', install, { cwd, env: rustEnvironment() });
    const loopscope = (...args) =>
      execFileSync(join(cwd, 'bin/loopscope'), args, { cwd, encoding: 'utf8' });
    loopscope('simulate', '--sessions', '100');
    assert.equal(JSON.parse(loopscope('report', '--format', 'json')).groups[0].sessions, 100);
  },
);
