// `npm run lint`: formatting, lints and types, for Rust and JavaScript.
import { installPackages } from './lib/npm.mjs';
import { prepare } from './lib/prepare.mjs';
import { runAsync, say } from './lib/run.mjs';
import { rustEnvironment, WASM_TARGET } from './lib/toolchain.mjs';

const RUST_CHECKS = [
  'cargo fmt --all --check',
  'cargo fmt --check --manifest-path scripts/bindgen/Cargo.toml',
  'node scripts/layers.mjs',
  'cargo clippy --locked --workspace --all-targets --all-features -- -D warnings',
  `cargo clippy --locked --target ${WASM_TARGET} -- -D warnings`,
];
const SCRIPT_CHECKS = [
  'npx prettier --check --log-level warn **/*.{ts,tsx,js,jsx,mjs,cjs}',
  'npx eslint --max-warnings 0',
  'npx tsc -p pkg-template',
  'npx tsc -p www',
  'npx tsc -p fleet/src/render/page/assets',
  'npx tsc -p bundler',
  'npx tsc -p .',
];

await prepare();
await installPackages('bundler');
const env = rustEnvironment();

/** @param {string[]} checks */
async function runInTurn(checks) {
  for (const check of checks) {
    say(check);
    const [program, ...args] = check.split(' ');
    await runAsync(program, args, { env });
  }
}

await Promise.all([runInTurn(RUST_CHECKS), runInTurn(SCRIPT_CHECKS)]);
