// Installs the pinned Rust, outside the checkout, and gives the environment that finds it.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { giveUp, output, ROOT, run, say, which } from './run.mjs';

/** Pinned, because the device build uses unstable flags and its size is enforced. */
export const RUST = '1.96.0';
export const WASM_TARGET = 'wasm32-unknown-unknown';

export const TARGET_FOLDER = resolve(ROOT, process.env.CARGO_TARGET_DIR || 'target');
export const CACHE =
  process.env.LOOPSCOPE_CACHE ||
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'loopscope');

/**
 * The folder of a complete toolchain that rustup has or can get.
 * @returns {string | undefined}
 */
function rustupToolchain() {
  if (!which('rustup')) return undefined;
  const find = () =>
    output('rustup', ['which', '--toolchain', RUST, 'rustc'], {
      ...process.env,
      RUSTUP_AUTO_INSTALL: '0',
    });
  const isComplete = (/** @type {string | undefined} */ rustc) =>
    rustc &&
    [`../../lib/rustlib/${WASM_TARGET}`, '../../lib/rustlib/src', '../cargo-clippy'].every((part) =>
      existsSync(join(rustc, part)),
    );
  if (!isComplete(find())) {
    say(`asking rustup for Rust ${RUST} with its wasm target`);
    const parts = ['--target', WASM_TARGET, '--component', 'rust-src,clippy,rustfmt'];
    output('rustup', [
      'toolchain',
      'install',
      RUST,
      '--profile',
      'minimal',
      '--no-self-update',
      ...parts,
    ]);
  }
  const rustc = find();
  return rustc && isComplete(rustc) ? dirname(rustc) : undefined;
}

function rustFolder() {
  const prefix = join(CACHE, `rust-${RUST}`);
  const stamp = join(prefix, '.complete');
  if (!existsSync(stamp)) {
    const fromRustup = rustupToolchain();
    if (fromRustup) return fromRustup;
    if (!which('micromamba')) {
      giveUp(
        `Rust ${RUST} could not be installed: get a working rustup (https://rustup.rs) or micromamba, then run this again.`,
      );
    }
    say(`installing Rust ${RUST} from conda-forge into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    const packages = ['rust', `rust-std-${WASM_TARGET}`, 'rust-src'].map(
      (name) => `${name}=${RUST}`,
    );
    run('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', ...packages]);
    writeFileSync(stamp, '');
  }
  return join(prefix, 'bin');
}

/** The environment in which `cargo` is the pinned one. It installs Rust if it has to. */
export function rustEnvironment() {
  if (!which('cc'))
    giveUp(
      'A C compiler is missing: run `sudo apt-get install build-essential` or `xcode-select --install`.',
    );
  return { ...process.env, PATH: rustFolder() + delimiter + process.env.PATH };
}
