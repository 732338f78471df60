// Starts Chromium and speaks its DevTools protocol over a pipe.
//
// Playwright would watch each page's network and scripts, and the page's main thread pays for that.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureChromium } from '../../scripts/lib/chromium.mjs';

const FLAGS = [
  '--headless',
  '--no-sandbox',
  '--no-first-run',
  '--disable-gpu',
  '--disable-quic',
  '--disable-dev-shm-usage',
  '--disable-extensions',
  '--disable-background-networking',
  '--disable-component-update',
  // Every page is to be treated as the one in front, as a TV app is.
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  // No peer can reach its vendor.
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--remote-debugging-pipe',
];

/** @typedef {ReturnType<typeof launchBrowser>} Browser */

export function launchBrowser() {
  const profile = mkdtempSync(join(tmpdir(), 'loopscope-bench-'));
  const child = spawn(ensureChromium(), [...FLAGS, `--user-data-dir=${profile}`], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const toBrowser = /** @type {import('node:stream').Writable} */ (child.stdio[3]);
  const fromBrowser = /** @type {import('node:stream').Readable} */ (child.stdio[4]);
  const exited = once(child, 'exit');
  /** Emits the protocol's events by name, and each reply under its command's number. */
  const events = new EventEmitter().setMaxListeners(0);
  let lastId = 0;
  let unfinished = '';

  fromBrowser.setEncoding('utf8').on('data', (chunk) => {
    const texts = (unfinished + chunk).split('\0');
    unfinished = texts.pop() ?? '';
    for (const message of texts.map((text) => JSON.parse(text))) {
      if (message.id) events.emit(String(message.id), message);
      else events.emit(message.method, message.params);
    }
  });

  /**
   * @param {string} method
   * @param {object} [params]
   * @param {string} [sessionId] a page's
   */
  async function send(method, params, sessionId) {
    const id = ++lastId;
    toBrowser.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const ended = exited.then(() => [{ error: { message: 'Chromium has ended' } }]);
    const [{ result, error }] = await Promise.race([once(events, String(id)), ended]);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async function close() {
    // After a signal, its other processes would still be writing to the profile.
    await send('Browser.close').catch(() => child.kill());
    await exited;
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  }

  return { send, events, close };
}
