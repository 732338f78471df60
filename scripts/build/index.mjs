// Builds the engine, then the package, each only when its inputs have changed.
import { say } from '../lib/run.mjs';
import { unlessUpToDate } from '../lib/stamp.mjs';
import { buildEngine } from './engine.mjs';
import { buildPackage } from './package.mjs';

const ENGINE_INPUTS = [
  'Cargo.toml',
  'Cargo.lock',
  'src',
  'summary/src',
  'scripts/build/engine.mjs',
  'scripts/build/embed.mjs',
];
const PACKAGE_INPUTS = ['build/engine', 'pkg-template', 'scripts/build', 'package.json', 'package-lock.json'];

export async function build() {
  await unlessUpToDate('build/engine/.stamp', ENGINE_INPUTS, () => {
    say('compiling the probe to WebAssembly');
    buildEngine();
  });
  await unlessUpToDate('dist/.stamp', PACKAGE_INPUTS, () => {
    say('bundling the package into dist/');
    return buildPackage();
  });
}
