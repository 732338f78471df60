// What the Node drivers share: the browser process's lifetime, and the commands a page can log.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

export const [url, seconds] = process.argv.slice(2);

export function stop(code, why) {
  if (why) console.log(`launcher: ${why}`);
  process.exit(code);
}

/** Starts the browser, which lives until this process exits, and for `seconds` at most. */
export function startBrowser(command, args, options) {
  // In a process group of its own, so that its helper processes can be ended with it.
  const browser = spawn(command, args, { ...options, detached: true });
  browser.on('error', (error) => stop(1, error.message));
  browser.on('exit', () => stop(1, 'browser died'));
  process.on('exit', () => {
    try {
      process.kill(-browser.pid, 'SIGKILL');
    } catch {
      // It never started, or has gone already.
    }
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop(143));
  setTimeout(() => stop(0), seconds * 1000);
  return browser;
}

/**
 * Prints a console message and obeys it if it is a command. `setHidden(boolean)` may return a
 * promise.
 */
export async function relay(text, setHidden) {
  console.log(text);
  if (text === '@exit') stop(0);
  const hide = /^@hide (\d+)$/.exec(text);
  if (!hide) return;
  await setHidden(true);
  await sleep(Number(hide[1]));
  await setHidden(false);
}
