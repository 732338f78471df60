// Bundles each entry as an ES5 script, an ES module and a CommonJS module, with type declarations.
import { transform } from '@swc/core';
import { build } from 'esbuild';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { minify } from 'terser';
import { ROOT, run } from '../lib/run.mjs';
import { ENTRIES } from './entries.mjs';
import { findPrivateNames } from './private-names.mjs';

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/**
 * @param {string} path from the project's root
 * @param {string} text
 */
function write(path, text) {
  mkdirSync(dirname(join(ROOT, path)), { recursive: true });
  writeFileSync(join(ROOT, path), text);
}

/** The other entries share objects with other bundles and with vendors' code. */
const CORE_ENTRIES = ['index', 'wasm', 'es5'];

/** @param {import('esbuild').Metafile} metafile */
function privateNames({ inputs }) {
  const sources = Object.keys(inputs).filter((path) => path.endsWith('.ts'));
  return { regex: new RegExp(`^(${findPrivateNames(sources).join('|')})$`) };
}

/**
 * One entry as minified ES5 statements, and the local name of each export.
 * @param {string} name
 */
async function compile(name) {
  const bundle = await build({
    absWorkingDir: ROOT,
    entryPoints: [`pkg-template/src/entries/${name}.ts`],
    alias: Object.fromEntries(
      ['binary', 'glue', 'translation'].map((part) => [
        `generated:${part}`,
        `./build/engine/${part}.js`,
      ]),
    ),
    define: { PACKAGE_VERSION: JSON.stringify(version) },
    bundle: true,
    format: 'esm',
    write: false,
    metafile: true,
  });
  const lowered = await transform(bundle.outputFiles[0].text, {
    swcrc: false,
    // Down to ES5. Nothing asks whether a value is a symbol, so `typeof` needs no helper.
    env: { forceAllTransforms: true, loose: true, exclude: ['transform-typeof-symbol'] },
    jsc: { loose: true, assumptions: { noDocumentAll: true } },
  });
  const { code = '' } = await minify(lowered.code, {
    module: true,
    ecma: 5,
    // Inlining functions that have arguments saves characters, but breaks the repeats that gzip
    // lives on.
    compress: {
      passes: 3,
      arrows: false,
      pure_getters: true,
      inline: 1,
      lhs_constants: false,
      // The binary stays ahead of the code, which gzip does better with in one piece.
      top_retain: 'packed',
    },
    mangle: { properties: CORE_ENTRIES.includes(name) && privateNames(bundle.metafile) },
    format: { ascii_only: true, webkit: true },
  });
  const [, statements, list] = /^([^]*)export\{([^}]*)\};$/.exec(code) ?? [];
  const exports = list
    .split(',')
    .map((item) => item.split(' as '))
    .map(([local, exported = local]) => ({ local, exported }));
  return { code, statements, exports };
}

/** @param {{ name: string, script: string }} entry */
async function writeEntry({ name, script }) {
  const { code, statements, exports } = await compile(name);
  const assignTo = (/** @type {string} */ target) =>
    exports.map(({ local, exported }) => `${target}.${exported}=${local};`).join('');
  write(`dist/esm/${name}.js`, code);
  const esModuleFlag = 'Object.defineProperty(exports,"__esModule",{value:true});';
  write(`dist/cjs/${name}.js`, `"use strict";${statements}${esModuleFlag}${assignTo('exports')}`);
  // The scripts share one global and can load in any order.
  const body = `"use strict";${statements}${assignTo('Loopscope')}`;
  write(`dist/${script}`, `!function(Loopscope){${body}}(self.Loopscope=self.Loopscope||{});`);
  for (const format of ['esm', 'cjs'])
    write(`dist/${format}/${name}.d.ts`, `export * from './types/entries/${name}.js';\n`);
  // webpack 4 ignores `exports`, and finds `loopscope/NAME` through this folder.
  const paths = {
    main: `../dist/cjs/${name}.js`,
    module: `../dist/esm/${name}.js`,
    types: `../dist/cjs/${name}.d.ts`,
  };
  if (name !== 'index')
    write(`${name}/package.json`, JSON.stringify({ ...paths, sideEffects: false }));
}

/** Writes the declarations that the entries lead to, and none of the package's insides. */
function writeDeclarations() {
  const folder = 'build/types';
  rmSync(join(ROOT, folder), { recursive: true, force: true });
  const options = '-p pkg-template --noEmit false --declaration --emitDeclarationOnly --outDir';
  run(process.execPath, ['node_modules/typescript/bin/tsc', ...options.split(' '), folder]);
  const reached = new Set(ENTRIES.map(({ name }) => join('entries', name)));
  // A set's iterator also visits what is added on the way.
  for (const name of reached) {
    const text = readFileSync(join(ROOT, folder, `${name}.d.ts`), 'utf8');
    for (const [, path] of text.matchAll(/(?:from |import[ (])['"](\.[^'"]+)\.js['"]/g)) {
      reached.add(join(dirname(name), path));
    }
    for (const format of ['esm', 'cjs']) write(`dist/${format}/types/${name}.d.ts`, text);
  }
}

export async function buildPackage() {
  rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
  writeDeclarations();
  write('dist/esm/package.json', JSON.stringify({ type: 'module', sideEffects: false }));
  for (const entry of ENTRIES) await writeEntry(entry);
}
