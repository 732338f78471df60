import { parse } from 'acorn';
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../scripts/lib/run.mjs';
import { emptyProject, install, pack, succeed, tool } from './support/consumer.mjs';
import { SUBPATHS } from './support/subpaths.mjs';

const { tarball, files } = await pack();
const folder = emptyProject();
await install(folder, tarball);
const read = (file) => readFileSync(join(folder, 'node_modules/loopscope', file), 'utf8');

test('publint finds no error or warning', async () => {
  await succeed(folder, tool('publint', 'run', tarball, '--strict'));
});

test('the types are right under every module resolution', async () => {
  assert.match(
    await succeed(folder, tool('attw', tarball, '--no-definitely-typed')),
    /No problems found/,
  );
});

test('the tarball holds the files of each import and nothing else', () => {
  const expected = SUBPATHS.flatMap(({ name }) => [
    ...['cjs', 'esm'].flatMap((format) => [
      `dist/${format}/${name}.js`,
      `dist/${format}/${name}.d.ts`,
    ]),
    ...(name === 'index'
      ? ['dist/loopscope.min.js']
      : [`dist/loopscope.${name}.min.js`, `${name}/package.json`]),
  ]);
  const isDeclarationOrReadme = (file) =>
    /^dist\/(cjs|esm)\/types\/.+\.d\.ts$|^README\.md$/.test(file);
  assert.deepEqual(
    files.filter((file) => !isDeclarationOrReadme(file)),
    [
      ...expected,
      'bin/find-command.cjs',
      'bin/loopscope.cjs',
      'LICENSE',
      'package.json',
      'dist/esm/package.json',
    ].sort(),
  );
});

test('no file holds a path of the machine that built it, nor does the embedded wasm', () => {
  const paths = [ROOT, join(homedir(), '/'), '/.cargo/', '/rustc/', '/rustlib/'].filter(
    (path) => path !== '/',
  );
  const contents = files.filter((file) => file !== 'README.md').map((file) => [file, read(file)]);
  // In the scripts the binary is encoded, so it is read from where the build took it.
  contents.push(['the wasm', readFileSync(join(ROOT, 'build/engine/probe.wasm'), 'latin1')]);
  for (const [file, text] of contents) {
    for (const path of paths) assert.ok(!text.includes(path), `${file} holds ${path}`);
  }
});

test('every script is ES5, aside from the export statement of a module', () => {
  for (const file of files.filter((each) => each.endsWith('.js'))) {
    const code = file.startsWith('dist/esm/')
      ? read(file).replace(/export\{[^}]*\};$/, '')
      : read(file);
    assert.doesNotThrow(() => parse(code, { ecmaVersion: 5 }), file);
  }
});

test('installing the tarball adds no other package and runs no script', () => {
  assert.deepEqual(
    readdirSync(join(folder, 'node_modules')).filter((name) => name[0] !== '.'),
    ['loopscope'],
  );
  const { scripts } = JSON.parse(read('package.json'));
  assert.deepEqual(
    Object.keys(scripts).filter((name) => /^(pre|post)?install$/.test(name)),
    [],
  );
});
