import { parse } from 'acorn';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { runInNewContext } from 'node:vm';
import { ENTRIES } from '../../scripts/build/entries.mjs';
import { measureSizes } from '../../scripts/build/sizes.mjs';
import { ROOT } from '../../scripts/lib/run.mjs';
import { Page } from '../support/simulated-page.mjs';

const read = (path, encoding = 'utf8') => readFileSync(ROOT + path, encoding);

test('every shipped file is ASCII and parses as ES5, the ES modules aside from their export', () => {
  for (const { name, script } of ENTRIES) {
    for (const code of [
      read(`dist/${script}`),
      read(`dist/cjs/${name}.js`),
      read(`dist/esm/${name}.js`).replace(/export\{[^}]*\};$/, ''),
    ]) {
      assert.match(code, /^[^\u0080-\uffff]*$/);
      assert.ok(parse(code, { ecmaVersion: 5 }).body.length > 0);
    }
  }
});

test('the embedded binary is the built one, and validates as MVP WebAssembly', async () => {
  let embedded;
  const WebAssembly = { instantiate: (bytes) => ((embedded = bytes), new Promise(() => {})) };
  await new Page({ script: 'loopscope.min.js', globals: { WebAssembly } }).run();
  assert.deepEqual(Buffer.from(embedded), read('build/engine/probe.wasm', null));
  const { status, stderr } = spawnSync(
    process.execPath,
    ['node_modules/binaryen/bin/wasm-opt', '--mvp-features', 'build/engine/probe.wasm'],
    { cwd: ROOT },
  );
  assert.equal(status, 0, String(stderr));
});

test('importing a module touches no global, so a server can render the app', () => {
  for (const { name } of ENTRIES) {
    const exports = {};
    const globals = { exports };
    runInNewContext(`(function () { ${read(`dist/cjs/${name}.js`)} })()`, globals);
    assert.deepEqual(Object.keys(globals), ['exports']);
    assert.ok(Object.keys(exports).length > 0);
  }
});

test('start on a server reports that there is no page', async () => {
  const { start } = await import('loopscope');
  const errors = [];
  const probe = start({
    app: { name: 'tv-app', version: '1' },
    sink() {},
    onError: (error) => errors.push(error.message),
  });
  assert.deepEqual(
    [probe.status(), errors],
    ['failed', ['Loopscope: start() needs a browser page']],
  );
});

test('every script is within its gzip budget', () => {
  assert.deepEqual(
    measureSizes().filter(({ gzip, gzipBudget }) => gzip > gzipBudget),
    [],
  );
});
