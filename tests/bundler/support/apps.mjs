// Builds the planted apps with Vite, minified, for a new engine or an old one.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createProject, importVite } from './builds.mjs';
import { fromRoot, fromTests, plugins } from './packages.mjs';

export const APPS = fileURLToPath(new URL('../apps/', import.meta.url));
const ENTRIES = { react: 'react/main.jsx', blits: 'blits/main.js' };

/** Lowers and minifies the finished bundle, as Vite's plugin for legacy browsers does. */
const toEs5 = {
  name: 'es5',
  renderChunk: (code) =>
    fromRoot('@swc/core').transform(code, {
      swcrc: false,
      isModule: false,
      sourceMaps: true,
      minify: true,
      jsc: { target: 'es5', minify: { compress: true, mangle: true } },
    }),
};

async function frameworkPlugins(app) {
  if (app !== 'blits') return [];
  const blits = await import(pathToFileURL(fromTests.resolve('@lightningjs/blits/vite')));
  return [blits.reactivityGuard(), blits.preCompiler()];
}

/**
 * `options` are the plugin's, or `false` to build without it. Returns the output's folder, and its
 * one script's name and text.
 */
export async function buildApp(app, { isEs5, options = {} }) {
  const folder = createProject();
  const { build } = await importVite();
  await build({
    root: APPS,
    configFile: false,
    logLevel: 'error',
    plugins: [await frameworkPlugins(app), options && plugins.vite(options), isEs5 && toEs5],
    build: {
      outDir: folder,
      sourcemap: true,
      target: 'chrome68',
      minify: !isEs5,
      modulePreload: false,
      rollupOptions: {
        input: join(APPS, ENTRIES[app]),
        output: { format: 'iife', entryFileNames: 'index-[hash].js', minify: !isEs5 },
      },
    },
  });
  const name = readdirSync(folder).find((file) => file.endsWith('.js'));
  return { folder, name, code: readFileSync(join(folder, name), 'utf8') };
}

/** One of the ES5 scripts that drive an app. */
export const readDriver = (name) =>
  readFileSync(new URL(`../pages/${name}`, import.meta.url), 'utf8');

export const POLYFILLS = readFileSync(fromTests.resolve('core-js-bundle/minified.js'), 'utf8');

/** A page that loads `scripts` in order. */
export function pageWith(scripts) {
  const tags = scripts.map((src) => `<script src="${src}"></script>`).join('');
  return `<!doctype html><meta charset="utf-8"><div id="app"></div>${tags}`;
}
