// Builds the engine, then the package, each only when its inputs have changed.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, say } from '../lib/run.mjs';
import { unlessUpToDate } from '../lib/stamp.mjs';
import { buildEngine } from './engine.mjs';
import { ENTRIES } from './entries.mjs';
import { buildPackage } from './package.mjs';

const ENGINE_INPUTS = [
  'Cargo.toml',
  'Cargo.lock',
  'src',
  'summary/src',
  'scripts/bindgen/Cargo.lock',
  'scripts/build/engine.mjs',
  'scripts/build/embed.mjs',
];
const PACKAGE_INPUTS = [
  'build/engine',
  'pkg-template',
  'scripts/build',
  'package.json',
  'package-lock.json',
];

export async function build() {
  await unlessUpToDate('build/engine/.stamp', ENGINE_INPUTS, () => {
    say('compiling the probe to WebAssembly');
    return buildEngine();
  });
  // The folders for webpack 4 are outputs too, but lie outside `dist/`.
  if (ENTRIES.some(({ name }) => name !== 'index' && !existsSync(join(ROOT, name)))) {
    rmSync(join(ROOT, 'dist/.stamp'), { force: true });
  }
  await unlessUpToDate('dist/.stamp', PACKAGE_INPUTS, () => {
    say('bundling the package into dist/');
    return buildPackage();
  });
}
