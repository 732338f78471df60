// Builds a small project with each bundler, minified and with source maps, as its users would.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { fromBundler, fromRoot, fromTests, plugins } from './packages.mjs';

const workspace = realpathSync(mkdtempSync(join(tmpdir(), 'loopscope-bundler-')));
process.on('exit', () => rmSync(workspace, { recursive: true, force: true }));

// webpack 4 hashes with MD4, which Node's OpenSSL no longer has.
const crypto = createRequire(import.meta.url)('node:crypto');
const { createHash } = crypto;
crypto.createHash = (name, options) => createHash(name === 'md4' ? 'md5' : name, options);

export const importVite = () => import(pathToFileURL(fromBundler.resolve('vite')));

/** A new folder with `files`, which maps paths to text. */
export function createProject(files = {}) {
  const root = mkdtempSync(join(workspace, 'my app '));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

async function runWebpack(webpack, root, options, maps, config) {
  const stats = await promisify(webpack)({
    mode: 'production',
    context: root,
    entry: './src/main.js',
    output: { path: join(root, 'dist'), filename: 'app.js' },
    devtool: maps === 'inline' ? 'inline-source-map' : maps && 'source-map',
    plugins: [plugins.webpack(options)],
    ...config,
  });
  if (stats.hasErrors() || stats.hasWarnings()) throw new Error(stats.toString());
}

/** Each builds `src/main.js` into `dist/app.js`. `maps` is `true`, `false` or `'inline'`. */
export const BUNDLERS = {
  async vite(root, options, maps = true) {
    const output = { format: 'iife', entryFileNames: 'app.js' };
    const build = { sourcemap: maps, rollupOptions: { input: join(root, 'src/main.js'), output } };
    const config = { root, configFile: false, logLevel: 'silent', build };
    await (await importVite()).build({ ...config, plugins: [plugins.vite(options)] });
  },
  async rollup(root, options, maps = true) {
    const { minify } = fromRoot('terser');
    const terser = { renderChunk: (code) => minify(code, { sourceMap: !!maps }) };
    const resolve = {
      resolveId: (name) => (/^\w/.test(name) ? join(root, 'node_modules', name, 'index.js') : null),
    };
    const input = join(root, 'src/main.js');
    const { rollup } = fromBundler('rollup');
    const bundle = await rollup({ input, plugins: [plugins.rollup(options), resolve, terser] });
    await bundle.write({ file: join(root, 'dist/app.js'), format: 'iife', sourcemap: maps });
  },
  webpack5(root, options, maps = true, config = {}) {
    const webpack = fromBundler('webpack');
    return runWebpack(webpack, root, options, maps, { target: ['web', 'es5'], ...config });
  },
  webpack4(root, options, maps = true, config = {}) {
    // Its own minifier would start workers, and keep a cache in the checkout.
    const Terser = createRequire(fromTests.resolve('webpack4'))('terser-webpack-plugin');
    const optimization = {
      minimizer: [new Terser({ sourceMap: !!maps, cache: false, parallel: false })],
    };
    return runWebpack(fromTests('webpack4'), root, options, maps, { optimization, ...config });
  },
  esbuild(root, options, maps = true, config = {}) {
    return fromBundler('esbuild').build({
      absWorkingDir: root,
      entryPoints: ['src/main.js'],
      outfile: 'dist/app.js',
      bundle: true,
      minify: true,
      target: 'es5',
      sourcemap: maps,
      logLevel: 'silent',
      plugins: [plugins.esbuild(options)],
      ...config,
    });
  },
};
