import { parse } from 'acorn';
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { runInNewContext } from 'node:vm';
import { openRig } from './support/app.mjs';
import { installExample, succeed } from './support/consumer.mjs';
import { SUBPATHS } from './support/subpaths.mjs';

const folder = await installExample('webpack4');
const require = createRequire(join(folder, 'package.json'));

test('the webpack 4 example builds to ES5 and reports, with wasm and with neither wasm nor Promise', async (t) => {
  const { page, endpoint, receive } = await openRig(t);
  await succeed(folder, ['npm', 'run', 'build'], { LOOPSCOPE_URL: endpoint });
  const bundle = readFileSync(join(folder, 'dist/main.js'), 'utf8');
  parse(bundle, { ecmaVersion: 5 });

  const pressEnter = () => page.keyboard.press('Enter');
  await page.goto(pathToFileURL(join(folder, 'index.html')).href);
  const summary = await receive(pressEnter);
  assert.equal(summary.app.name, 'webpack4-example');
  assert.equal(summary.probe.engine, 'wasm');
  await page.getByText(/^\d+ samples, p90 [\d.]+ ms$/).waitFor();

  await page.addInitScript(() =>
    ['WebAssembly', 'Promise', 'fetch'].forEach((name) => delete window[name]),
  );
  await page.reload();
  await receive(pressEnter, ({ probe, slices }) => probe.engine === 'js' && slices[0].signals.lag);
});

for (const { name, specifier } of SUBPATHS) {
  test(`webpack 4 resolves ${specifier} to one ES5 module with the same exports as in Node`, async () => {
    const entry = join(folder, `entry-${name}.js`);
    writeFileSync(entry, `import * as all from '${specifier}'; report(Object.keys(all));`);
    const output = { path: join(folder, 'bundles'), filename: `${name}.js` };
    const stats = await promisify(require('webpack'))({
      mode: 'none',
      context: folder,
      entry,
      output,
    });
    const { errors, warnings, modules } = stats.toJson();
    assert.deepEqual([...errors, ...warnings], []);
    // Any further module would be a second engine or one of webpack's polyfills for Node.
    assert.deepEqual(modules.map((module) => module.name).sort(), [
      `./entry-${name}.js`,
      `./node_modules/loopscope/dist/esm/${name}.js`,
    ]);

    const bundle = readFileSync(join(output.path, output.filename), 'utf8');
    parse(bundle, { ecmaVersion: 5 });
    let names;
    runInNewContext(bundle, { report: (keys) => (names = [...keys]) });
    assert.deepEqual(names.sort(), Object.keys(require(specifier)).sort());
  });
}
