// Does what a user does: installs the package into a folder outside the checkout, and runs commands there.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ROOT } from '../../../scripts/lib/run.mjs';

const COMMAND_LIMIT_MS = 20 * 60_000;
/** What an outer `npm test` or `node --test` sets, which would point a child back at the checkout. */
const INHERITED =
  /^(npm_(package|lifecycle|config_local_prefix)|NODE_TEST_CONTEXT$|INIT_CWD$|FORCE_COLOR$)/;
const BY_PRODUCTS = ['node_modules', 'dist', 'test-results', 'package-lock.json'];

const workspace = realpathSync(mkdtempSync(join(tmpdir(), 'loopscope-package-')));
process.on('exit', () => rmSync(workspace, { recursive: true, force: true }));

/** Resolves to the exit status and the output, however the command ends. */
export async function attempt(cwd, [program, ...args], variables = {}) {
  const kept = Object.entries(process.env).filter(([name]) => !INHERITED.test(name));
  const env = { ...Object.fromEntries(kept), ...variables };
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: COMMAND_LIMIT_MS,
  });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, stdout, output: stdout + stderr };
}

/** Resolves to the standard output of a command that must succeed. */
export async function succeed(cwd, command, variables) {
  const { status, stdout, output } = await attempt(cwd, command, variables);
  assert.equal(status, 0, `${command.join(' ')} failed:\n${output}`);
  return stdout;
}

/** The command for one of the checkout's own tools. */
export const tool = (name, ...args) => [join(ROOT, 'node_modules/.bin', name), ...args];

let packing;

/** The tarball's path and the files in it. */
export function pack() {
  packing ??= succeed(ROOT, ['npm', 'pack', '--json', '--pack-destination', workspace]).then(
    (json) => {
      const [{ filename, files }] = Object.values(JSON.parse(json));
      return { tarball: join(workspace, filename), files: files.map((file) => file.path).sort() };
    },
  );
  return packing;
}

export function install(folder, ...specs) {
  return succeed(folder, [
    'npm',
    'install',
    '--include=dev',
    '--no-audit',
    '--no-fund',
    '--prefer-offline',
    ...specs,
  ]);
}

export function emptyProject() {
  const folder = mkdtempSync(join(workspace, 'project-'));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ name: 'consumer', private: true }));
  return folder;
}

/** A copy of an example, with the tarball in place of its link to the checkout. */
export async function installExample(name) {
  const folder = mkdtempSync(join(workspace, `${name}-`));
  const filter = (path) => !BY_PRODUCTS.includes(basename(path));
  cpSync(join(ROOT, 'examples', name), folder, { recursive: true, filter });
  await install(folder, `loopscope@file:${(await pack()).tarball}`);
  const installed = join(folder, 'node_modules/loopscope');
  assert.equal(realpathSync(installed), installed, 'the package is a copy, not a link');
  return folder;
}
