// Finds the Chromium that the browser tests drive, and installs it where that needs no questions.
import { existsSync } from 'node:fs';
import { giveUp, run, say, which } from './run.mjs';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

function locate() {
  return (
    process.env.CHROMIUM ||
    [...NAMES.map(which), MAC_CHROME].find((path) => path && existsSync(path))
  );
}

export function findChromium() {
  return (
    locate() ??
    giveUp('Chromium is missing: run `sudo apt-get install chromium`, or set CHROMIUM to its path.')
  );
}

export function ensureChromium() {
  if (!locate() && process.getuid?.() === 0 && which('apt-get')) {
    say('installing Chromium');
    run('apt-get', ['update', '-qq']);
    run(
      'apt-get',
      ['install', '-y', '-qq', '--no-install-recommends', 'chromium', 'fonts-dejavu-core'],
      {
        env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
      },
    );
  }
  return findChromium();
}
