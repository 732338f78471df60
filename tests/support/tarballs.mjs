// The tarballs that `npm run pack` makes, and the environment of a user who has only Node.js.
import { existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { thisPlatform } from '../../bin/find-command.cjs';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { packBundler, packCommand, packLoopscope } from '../../scripts/pack/tarballs.mjs';

const BUILD_TOOLS = /^(cargo|rust|wasm-|micromamba$|loopscope$|(cc|gcc|clang|make)$)/;
/** What an outer `npm test` or `node --test` sets, which points a child back at the checkout. */
const INHERITED = /^(npm_(package|lifecycle|config_local_prefix)|NODE_TEST_CONTEXT$|INIT_CWD$)/;

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'loopscope-tarballs-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** `folder` holds `tarballs` and nothing else. The command is the one that the other tests run. */
export function packTarballs() {
  const folder = scratchFolder();
  const command = packCommand(folder, thisPlatform(), buildCommand());
  const [loopscope, bundler] = [packLoopscope(folder), packBundler(folder)];
  return { folder, loopscope, command, bundler, tarballs: [loopscope, command, bundler] };
}

/** A whole environment, whose PATH has every program but compilers and `loopscope`. */
export function withoutRust() {
  const bin = scratchFolder();
  const linked = new Set();
  for (const folder of process.env.PATH.split(delimiter)) {
    if (folder.includes('node_modules') || !existsSync(folder)) continue;
    for (const name of readdirSync(folder)) {
      if (BUILD_TOOLS.test(name) || linked.has(name)) continue;
      linked.add(name);
      symlinkSync(join(folder, name), join(bin, name));
    }
  }
  const kept = Object.entries(process.env).filter(([name]) => !INHERITED.test(name));
  return { ...Object.fromEntries(kept), PATH: bin };
}
