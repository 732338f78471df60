import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { emptyProject, install, pack, succeed, tool } from './support/consumer.mjs';
import { SUBPATHS } from './support/subpaths.mjs';

const folder = emptyProject();
await install(folder, (await pack()).tarball);
cpSync(new URL('support/watch-import.mjs', import.meta.url), join(folder, 'watch-import.mjs'));

const shipped = (file) => readFileSync(join(folder, 'node_modules/loopscope/dist', file), 'utf8');
const load = async (way, specifier) =>
  JSON.parse(await succeed(folder, [process.execPath, 'watch-import.mjs', way, specifier]));

for (const { name, specifier, hasEngine } of SUBPATHS) {
  test(`${specifier} gives the same names to import and require, and touches no global`, async () => {
    const imported = await load('import', specifier);
    assert.deepEqual(imported.touched, []);
    assert.notDeepEqual(imported.names, []);
    assert.equal(imported.names.includes('start'), hasEngine);
    assert.deepEqual(await load('require', specifier), imported);
  });

  if (hasEngine) continue;
  test(`${specifier} pulls in no engine`, () => {
    for (const form of ['esm/NAME.js', 'cjs/NAME.js', 'loopscope.NAME.min.js']) {
      const [file, smallestEngine] = [name, 'wasm'].map((each) => form.replace('NAME', each));
      const code = shipped(file);
      assert.doesNotMatch(code, /WebAssembly|\brequire\(|\bimport\s*[({"'*]|\bfrom\s*["']\./, file);
      const [bytes, ofEngine] = [code, shipped(smallestEngine)].map(
        (text) => gzipSync(text).length,
      );
      assert.ok(bytes < ofEngine / 3, `${file} has ${bytes} bytes gzipped`);
    }
  });
}

test('the check on globals notices a module that touches one', async () => {
  writeFileSync(join(folder, 'rude.cjs'), 'typeof window; Math.added = 1;');
  assert.deepEqual((await load('require', './rude.cjs')).touched, ['window', 'Math.added']);
});

for (const [moduleResolution, module, extensions] of [
  ['nodenext', 'nodenext', ['mts', 'cts']],
  ['bundler', 'esnext', ['ts']],
  ['node10', 'commonjs', ['ts']],
]) {
  test(`the types compile for a strict consumer with ${moduleResolution} resolution and only the ES5 library`, async () => {
    const usage = readFileSync(new URL('support/typed-consumer.ts', import.meta.url), 'utf8');
    const everything = SUBPATHS.map(
      ({ specifier }, index) => `export * as import${index} from '${specifier}';`,
    );
    const files = extensions.map((extension) => `consumer.${extension}`);
    for (const file of files) writeFileSync(join(folder, file), usage + everything.join('\n'));
    const strictness = {
      strict: true,
      exactOptionalPropertyTypes: true,
      noUncheckedIndexedAccess: true,
    };
    const compilerOptions = {
      ...strictness,
      module,
      moduleResolution,
      lib: ['es5', 'dom'],
      types: [],
      noEmit: true,
    };
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
    await succeed(folder, tool('tsc', '-p', '.', '--skipDefaultLibCheck'));
  });
}
