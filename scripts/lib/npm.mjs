// Installs the npm packages of a folder that has a lock file of its own.
import { join } from 'node:path';
import { ROOT, run, say } from './run.mjs';
import { unlessUpToDate } from './stamp.mjs';

/** @param {string} folder from the project's root */
export function installPackages(folder) {
  const stamp = `${folder}/node_modules/.loopscope-stamp`;
  return unlessUpToDate(stamp, [`${folder}/package-lock.json`], () => {
    say(`installing the npm packages of ${folder}/`);
    const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'];
    run('npm', ['ci', ...flags], { cwd: join(ROOT, folder) });
  });
}
