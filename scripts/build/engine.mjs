// Compiles the crate to MVP WebAssembly and translates that same binary to JavaScript, into
// `build/engine/`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installBindgen } from '../lib/bindgen.mjs';
import { giveUp, output, ROOT, run, runAsync } from '../lib/run.mjs';
import { rustEnvironment, TARGET_FOLDER, WASM_TARGET } from '../lib/toolchain.mjs';
import { binaryModule, glueModule, translationModule } from './embed.mjs';

const RUST_FLAGS = [
  '-Ctarget-cpu=mvp',
  // Lowered below to short loops, a tenth the size of the standard library's memcpy and memmove.
  '-Ctarget-feature=+bulk-memory',
  // Nothing recurses, and the deepest call takes under 2 KiB. The default is 1 MiB.
  '-Clink-arg=-zstack-size=4096',
  // No panic messages, and no paths of the machine that built it.
  '-Zunstable-options',
  '-Cpanic=immediate-abort',
  '-Zlocation-detail=none',
  '-Zfmt-debug=none',
];

const CARGO_ARGS = [
  `build --quiet --locked --lib --profile device --target ${WASM_TARGET}`,
  // The prebuilt standard library uses instructions that old TVs lack, so it is rebuilt.
  '-Zbuild-std=std,panic_abort -Zbuild-std-features=optimize_for_size',
].join(' ');

const LOWER_TO_MVP =
  '--enable-bulk-memory --llvm-memory-copy-fill-lowering --strip-target-features --strip-producers';
/** Rebuilding the control flow from a flat form makes it smaller, and keeps every check. */
const SHRINK =
  '--mvp-features --zero-filled-memory -Oz --gufa --flatten --rereloop -Oz -Oz --converge';
const SHORTEN_NAMES = '--minify-imports-and-exports-and-modules';

const COMPILED = 'build/bindgen/probe_bg.wasm';
const GLUE = 'build/bindgen/probe_bg.js';
const LOWERED = 'build/bindgen/lowered.wasm';
const OUT = 'build/engine';
const BINARY = `${OUT}/probe.wasm`;

/**
 * Runs one of Binaryen's tools and returns what it printed.
 * @param {string} command
 */
function binaryen(command) {
  const [tool, ...args] = command.split(' ');
  const script = join(ROOT, 'node_modules/binaryen/bin', tool);
  return output(process.execPath, [script, ...args]) ?? giveUp(`\`${command}\` failed`);
}

/** @param {string} path */
const read = (path) => readFileSync(join(ROOT, path));
/** @type {(name: string, code: string) => void} */
const write = (name, code) => writeFileSync(join(ROOT, OUT, name), code);

export async function buildEngine() {
  // A stable compiler takes the -Z flags only with the bootstrap variable.
  const env = { ...rustEnvironment(), RUSTC_BOOTSTRAP: '1', RUSTFLAGS: RUST_FLAGS.join(' ') };
  await runAsync('cargo', [...CARGO_ARGS.split(' '), '--target-dir', TARGET_FOLDER], { env });
  const wasm = join(TARGET_FOLDER, WASM_TARGET, 'device/loopscope_probe.wasm');
  run(await installBindgen(), [wasm, 'build/bindgen', 'probe']);

  mkdirSync(join(ROOT, OUT), { recursive: true });
  binaryen(`wasm-opt ${COMPILED} ${LOWER_TO_MVP} -o ${LOWERED}`);
  // It prints a JSON object of the names that it shortened, and then other text.
  const printed = binaryen(`wasm-opt ${LOWERED} ${SHRINK} ${SHORTEN_NAMES} -o ${BINARY}`);
  const names = JSON.parse(printed.slice(0, printed.indexOf('\n}') + 2));

  write('binary.js', binaryModule(read(BINARY)));
  write('glue.js', glueModule(read(GLUE).toString(), names));
  write('translation.js', translationModule(binaryen(`wasm2js ${BINARY} -Oz`)));
}
