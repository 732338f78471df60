// Installs and loads `loopscope-bundler`, the bundlers, and what these tests build with them.
import { createRequire } from 'node:module';
import { installPackages } from '../../../scripts/lib/npm.mjs';

await installPackages('bundler');
await installPackages('tests/bundler');

/** webpack 4 brings old versions of acorn and terser, which a plain `import` would find first. */
export const fromRoot = createRequire(new URL('../../../', import.meta.url));
export const fromBundler = createRequire(new URL('../../../bundler/', import.meta.url));
export const fromTests = createRequire(new URL('../', import.meta.url));
export const plugins = fromBundler('./');
export const { addCheckpoints } = fromBundler('./src/checkpoints.js');
