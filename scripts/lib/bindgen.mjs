// Compiles `scripts/bindgen` into the tool cache, once for all checkouts.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { runAsync, say } from './run.mjs';
import { fingerprint } from './stamp.mjs';
import { CACHE, rustEnvironment } from './toolchain.mjs';

const SOURCE = 'scripts/bindgen';

async function install() {
  const inputs = ['Cargo.toml', 'Cargo.lock', 'main.rs'].map((name) => `${SOURCE}/${name}`);
  const root = join(CACHE, `bindgen-${fingerprint(inputs).slice(0, 12)}`);
  const program = join(root, 'bin/bindgen');
  if (existsSync(program)) return program;

  const env = rustEnvironment();
  say(`compiling wasm-bindgen into ${root} (once)`);
  const scratch = mkdtempSync(join(tmpdir(), 'loopscope-bindgen-'));
  const args = `install --quiet --debug --locked --force --path ${SOURCE} --example bindgen`;
  await runAsync('cargo', [...args.split(' '), '--root', root, '--target-dir', scratch], {
    // Cargo warns unless the folder is on PATH.
    env: { ...env, PATH: env.PATH + delimiter + dirname(program) },
  });
  rmSync(scratch, { recursive: true });
  return program;
}

/** @type {Promise<string> | undefined} */
let installing;

/** Resolves to the program's path. */
export function installBindgen() {
  return (installing ??= install());
}
