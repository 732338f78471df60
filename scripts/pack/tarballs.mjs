// Makes the npm tarballs of a release: the package, the command for each platform, and the bundler.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../lib/run.mjs';
import { PLATFORMS, programName } from './platforms.mjs';

/** @param {string} folder from the project's root */
const manifestOf = (folder) =>
  JSON.parse(fs.readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));

const { version, license } = manifestOf('.');

/**
 * Packs a copy, so that the manifest can differ from the checkout's and no script of ours runs.
 * @param {string} destination
 * @param {Record<string, unknown>} manifest
 * @param {Record<string, string>} sources For each path in the package, the file or folder to copy.
 * @returns {string} The tarball's path.
 */
function pack(destination, manifest, sources) {
  const stage = fs.mkdtempSync(join(tmpdir(), 'loopscope-pack-'));
  try {
    for (const [path, source] of Object.entries({ ...sources, LICENSE: join(ROOT, 'LICENSE') }))
      fs.cpSync(source, join(stage, path), { recursive: true, dereference: true });
    const published = { ...manifest, scripts: undefined, devDependencies: undefined };
    fs.writeFileSync(join(stage, 'package.json'), `${JSON.stringify(published, null, 2)}\n`);
    fs.mkdirSync(destination, { recursive: true });
    const args = ['pack', '--json', '--pack-destination', destination, stage];
    const printed = execFileSync('npm', args, { cwd: stage, encoding: 'utf8' });
    const [{ filename }] = Object.values(JSON.parse(printed));
    return join(destination, filename);
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

/**
 * @param {string} destination
 * @param {string} folder of a package, from the project's root
 * @param {Record<string, unknown>} [additions] to its manifest
 */
function packFolder(destination, folder, additions) {
  const manifest = manifestOf(folder);
  /** @type {string[]} */
  const paths = manifest.files.filter((/** @type {string} */ path) => !path.startsWith('!'));
  if (fs.existsSync(join(ROOT, folder, 'README.md'))) paths.push('README.md');
  const sources = Object.fromEntries(paths.map((path) => [path, join(ROOT, folder, path)]));
  return pack(destination, { ...manifest, ...additions }, sources);
}

/**
 * @param {string} destination
 * @param {string} platform
 * @param {string} program The command, built for that platform.
 */
export function packCommand(destination, platform, program) {
  const { os, cpu, libc } = PLATFORMS[platform];
  const manifest = {
    name: `@loopscope/${platform}`,
    version,
    description: `The loopscope command for ${platform}. Install loopscope, which chooses it.`,
    license,
    os: [os],
    cpu: [cpu],
    libc: libc && [libc],
    // Yarn would otherwise keep the program in a zip file, from which it cannot run.
    preferUnplugged: true,
  };
  return pack(destination, manifest, { [`bin/${programName(platform)}`]: program });
}

/**
 * The package depends on just the platforms whose tarballs are in `destination`. `npm ci` refuses a
 * project whose optional dependency does not exist, which is also why the checkout names none.
 * @param {string} destination
 */
export function packLoopscope(destination) {
  const packed = Object.keys(PLATFORMS).filter((platform) =>
    fs.existsSync(join(destination, `loopscope-${platform}-${version}.tgz`)),
  );
  const optionalDependencies = Object.fromEntries(
    packed.map((platform) => [`@loopscope/${platform}`, version]),
  );
  return packFolder(destination, '.', { optionalDependencies });
}

/** @param {string} destination */
export const packBundler = (destination) => packFolder(destination, 'bundler');
