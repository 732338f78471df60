// Compiles the command for other people's machines.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pythonEnvironment } from '../lib/packages.mjs';
import { giveUp, output, run } from '../lib/run.mjs';
import { RUST, rustEnvironment, TARGET_FOLDER } from '../lib/toolchain.mjs';
import { OLDEST_GLIBC, PLATFORMS, programName } from './platforms.mjs';

/**
 * The newest glibc version that a program asks for, such as `2.35`.
 * @param {string} program
 */
export function glibcNeededBy(program) {
  const names = readFileSync(program, 'latin1').matchAll(/\0GLIBC_2\.(\d+)/g);
  return `2.${Math.max(0, ...Array.from(names, ([, minor]) => Number(minor)))}`;
}

/**
 * A program needs the glibc of the machine that links it. Zig can link for an older one, and
 * compiles the C of SQLite, ring and mimalloc for any Linux or Windows. macOS needs Apple's tools.
 * @param {string} platform
 * @returns {{ args: string[], env: NodeJS.ProcessEnv }} For `cargo`.
 */
export function cargoFor(platform) {
  const { target, os, libc } = PLATFORMS[platform];
  const env = rustEnvironment();
  if (os === 'darwin' && process.platform !== 'darwin')
    giveUp(`${platform} must be packed on a Mac. Copy its tarball into build/packages/ here.`);
  const library = output('rustc', ['--print', 'target-libdir', '--target', target], env);
  if (!library || !existsSync(library))
    giveUp(`${platform} needs \`rustup target add --toolchain ${RUST} ${target}\`.`);
  if (os === 'darwin') return { args: ['build', '--target', target], env };
  const zig = join(pythonEnvironment('cargo-zigbuild==0.24.0', 'ziglang==0.15.2'), 'bin');
  return {
    args: ['zigbuild', '--target', libc === 'glibc' ? `${target}.${OLDEST_GLIBC}` : target],
    env: { ...env, PATH: zig + delimiter + env.PATH },
  };
}

/**
 * @param {string} platform
 * @returns {string} The program's path.
 */
export function compileCommand(platform) {
  const { args, env } = cargoFor(platform);
  const options = ['--locked', '--release', '-p', 'loopscope', '--target-dir', TARGET_FOLDER];
  run('cargo', [...args, ...options], { env: { ...env, CARGO_PROFILE_RELEASE_STRIP: 'true' } });
  const program = join(TARGET_FOLDER, PLATFORMS[platform].target, 'release', programName(platform));
  const glibc = glibcNeededBy(program);
  if (glibc.localeCompare(OLDEST_GLIBC, 'en', { numeric: true }) > 0)
    giveUp(`${program} needs glibc ${glibc}, but must run on ${OLDEST_GLIBC}.`);
  return program;
}
