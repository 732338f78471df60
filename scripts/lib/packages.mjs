// Fetches other projects' programs for tests and benchmarks into the tool cache. Nothing is
// installed on the system.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { giveUp, output, run, say, which } from './run.mjs';
import { CACHE } from './toolchain.mjs';

/**
 * Fills a folder of the cache, unless that was done to the end before.
 * @param {string} name
 * @param {(folder: string) => void} fill
 */
function cached(name, fill) {
  const folder = join(CACHE, name);
  const stamp = join(folder, '.complete');
  if (!existsSync(stamp)) {
    say(`installing ${name} into ${CACHE}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    fill(folder);
    writeFileSync(stamp, '');
  }
  return folder;
}

/**
 * Unpacks a Debian package, with the libraries that this machine lacks. Installing it would start
 * a service.
 * @param {string} name
 * @param {{ suite?: string }} [options] Another release than this machine's; only for a package
 *   that needs no libraries.
 * @returns {string} The folder that holds its `usr/`.
 */
export function debianPackage(name, { suite } = {}) {
  if (!which('apt-get'))
    giveUp(`${name} comes from Debian's packages: run this on Debian 12, or in a container.`);
  return cached(suite ? `${name}-${suite}` : name, (folder) => {
    const state = join(folder, 'apt');
    const archives = join(state, 'archives');
    for (const part of ['lists/partial', 'archives/partial'])
      mkdirSync(join(state, part), { recursive: true });
    const settings = [
      `Dir::State::lists=${state}/lists`,
      `Dir::Cache=${state}`,
      `Dir::Cache::archives=${archives}`,
    ];
    settings.push('Debug::NoLocking=true', 'APT::Sandbox::User=root');
    if (suite) {
      const targets = [
        'indextargets',
        '--no-release-info',
        '--format',
        '$(REPO_URI)',
        'Identifier: Packages',
      ];
      const mirror =
        /^\S+\/debian\/$/m.exec(output('apt-get', targets) ?? '')?.[0] ??
        giveUp('apt has no Debian mirror.');
      const keys = '/usr/share/keyrings/debian-archive-keyring.gpg';
      writeFileSync(
        join(state, 'sources.list'),
        `deb [signed-by=${keys}] ${mirror} ${suite} main\n`,
      );
      settings.push(`Dir::Etc::sourcelist=${state}/sources.list`, 'Dir::Etc::sourceparts=-');
    }
    const apt = (/** @type {string[]} */ ...args) =>
      run('apt-get', ['-qq', ...settings.flatMap((setting) => ['-o', setting]), ...args], {
        cwd: archives,
      });
    apt('update');
    apt('download', name);
    if (!suite) apt('install', '--download-only', '--no-install-recommends', name);
    for (const file of readdirSync(archives).filter((file) => file.endsWith('.deb'))) {
      run('dpkg-deb', ['-x', join(archives, file), folder]);
    }
    rmSync(state, { recursive: true });
  });
}

/**
 * Makes a Python environment with packages from PyPI.
 * @param {...string} requirements Each as `name==version`.
 * @returns {string} Its folder, with the interpreter at `bin/python`.
 */
export function pythonEnvironment(...requirements) {
  if (!which('python3')) giveUp('Python is missing: run `sudo apt-get install python3-venv`.');
  return cached(`python-${requirements.join('-').replaceAll('==', '-')}`, (folder) => {
    run('python3', ['-m', 'venv', folder]);
    run(join(folder, 'bin/python'), [
      '-m',
      'pip',
      'install',
      '-q',
      '--disable-pip-version-check',
      ...requirements,
    ]);
  });
}

/**
 * Installs a program from conda-forge.
 * @param {string} name
 * @param {string} version
 * @returns {string} The folder that holds its `bin/`.
 */
export function condaPackage(name, version) {
  if (!which('micromamba')) giveUp(`${name} comes from conda-forge: get micromamba.`);
  const folder = cached(`${name}-${version}`, (folder) => {
    const where = ['-p', join(folder, 'env'), '-c', 'conda-forge'];
    run('micromamba', ['create', '-q', '-y', ...where, `${name}=${version}`]);
  });
  return join(folder, 'env');
}
