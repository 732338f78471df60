// Installs the last commit, not the working tree, and compiles the Rust afresh: this is the slow one.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../../scripts/lib/run.mjs';
import { openRig } from './support/app.mjs';
import { emptyProject, install, succeed } from './support/consumer.mjs';

const skip = !existsSync(join(ROOT, '.git')) && 'this copy is not a git repository';

test('npm install from a git URL builds a package that loads and reports', { skip }, async (t) => {
  const commit = (await succeed(ROOT, ['git', 'rev-parse', 'HEAD'])).trim();
  const folder = emptyProject();
  await install(folder, `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}#${commit}`);

  const installed = join(folder, 'node_modules/loopscope');
  const { exports } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  for (const key of Object.keys(exports).filter((each) => typeof exports[each] === 'object')) {
    const specifier = `loopscope${key.slice(1)}`;
    await succeed(folder, [
      process.execPath,
      '-e',
      `require('${specifier}'); import('${specifier}')`,
    ]);
    assert.ok(existsSync(join(installed, key, 'package.json')), `webpack 4 can find ${specifier}`);
  }
  const leftovers = readdirSync(installed).filter((name) =>
    ['src', 'target', 'build', 'node_modules'].includes(name),
  );
  assert.deepEqual(leftovers, []);

  const { page, pages, server, receive } = await openRig(t);
  pages['/probe.js'] = readFileSync(join(installed, 'dist/loopscope.min.js'), 'utf8');
  pages['/'] = `<script src="/probe.js"></script><script>
    var probe = Loopscope.start({ app: { name: 'git', version: '1' }, sink: Loopscope.httpSink('/v1/summaries') });
  </script>`;
  await page.goto(server.url);
  const summary = await receive(() => page.evaluate(() => window.probe.flush()));
  assert.equal(summary.probe.engine, 'wasm');
});
