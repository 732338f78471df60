// Compiles the crate to MVP WebAssembly and translates that same binary to JavaScript, into `build/engine/`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { giveUp, output, ROOT, run } from '../lib/run.mjs';
import { rustEnvironment } from '../lib/toolchain.mjs';
import { binaryModule, glueModule, translationModule } from './embed.mjs';

const RUST_FLAGS = [
  '-Ctarget-cpu=mvp',
  // Lowered below to short loops, which are a tenth the size of the standard library's memcpy and memmove.
  '-Ctarget-feature=+bulk-memory',
  // Nothing recurses. The default of 1 MiB would be four times the whole memory budget.
  '-Clink-arg=-zstack-size=16384',
  // No panic messages, and no paths of the machine that built it.
  '-Zunstable-options',
  '-Cpanic=immediate-abort',
  '-Zlocation-detail=none',
  '-Zfmt-debug=none',
];

const OUT = 'build/engine';

/**
 * @param {string} tool
 * @param {string[]} args
 */
function binaryen(tool, args) {
  const printed = output(process.execPath, [
    join(ROOT, 'node_modules/binaryen/bin', tool),
    ...args,
  ]);
  return printed ?? giveUp(`\`${tool} ${args.join(' ')}\` failed`);
}

export function buildEngine() {
  // The prebuilt standard library uses instructions that old TVs lack, so it is rebuilt: that needs the bootstrap flag.
  const env = { ...rustEnvironment(), RUSTC_BOOTSTRAP: '1', RUSTFLAGS: RUST_FLAGS.join(' ') };
  const wasmPack =
    '--quiet build --mode no-install --no-opt --no-pack --no-typescript --target bundler --profile device';
  const cargo = '--locked -Zbuild-std=std,panic_abort -Zbuild-std-features=optimize_for_size';
  run(
    'wasm-pack',
    `${wasmPack} --out-dir build/bindgen --out-name probe . -- ${cargo}`.split(' '),
    { env },
  );

  mkdirSync(join(ROOT, OUT), { recursive: true });
  const lowered = 'build/bindgen/lowered.wasm';
  const binary = `${OUT}/probe.wasm`;
  const lowering =
    '--enable-bulk-memory --llvm-memory-copy-fill-lowering --strip-target-features --strip-producers';
  binaryen('wasm-opt', ['build/bindgen/probe_bg.wasm', ...lowering.split(' '), '-o', lowered]);
  // Rebuilding the control flow from a flat form saves more than assuming that nothing traps, and keeps every check.
  const shrinking =
    '--mvp-features --zero-filled-memory -Oz --gufa --flatten --rereloop -Oz -Oz --converge';
  const names = binaryen('wasm-opt', [
    lowered,
    ...shrinking.split(' '),
    '--minify-imports-and-exports-and-modules',
    '-o',
    binary,
  ]);

  const read = (/** @type {string} */ path) => readFileSync(join(ROOT, path));
  const write = (/** @type {string} */ name, /** @type {string} */ code) =>
    writeFileSync(join(ROOT, OUT, name), code);
  write('binary.js', binaryModule(read(binary)));
  write(
    'glue.js',
    glueModule(
      read('build/bindgen/probe_bg.js').toString(),
      JSON.parse(names.slice(0, names.indexOf('\n}') + 2)),
    ),
  );
  write('translation.js', translationModule(binaryen('wasm2js', [binary, '-Oz'])));
}
