// node chromium.mjs URL SECONDS: show URL in the Chromium on PATH, headless. It speaks the DevTools
// protocol itself, because Playwright makes every page believe that it is visible.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { relay, startBrowser, stop, url } from './browser-process.mjs';

const FLAGS = [
  '--headless',
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  '--window-size=1280,720',
  '--remote-debugging-pipe',
  `--user-data-dir=${join(homedir(), 'profile')}`,
];
// Chromium refuses to start its sandbox as root.
if (process.getuid?.() === 0) FLAGS.push('--no-sandbox');

const browser = startBrowser('chromium', FLAGS, {
  stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe'],
});
const [, , , commands, messages] = browser.stdio;
const awaited = new Map();
let lastId = 0;

function send(method, params = {}, sessionId = undefined) {
  commands.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  return new Promise((resolve) => awaited.set(lastId, resolve));
}

async function setHidden(hidden) {
  const { windowId } = await send('Browser.getWindowForTarget', { targetId });
  await send('Browser.setWindowBounds', {
    windowId,
    bounds: { windowState: hidden ? 'minimized' : 'normal' },
  });
}

function receive({ id, result, error, method, params }) {
  if (error) stop(1, error.message);
  awaited.get(id)?.(result);
  if (method === 'Runtime.consoleAPICalled') {
    const text = params.args.map((argument) => argument.description ?? argument.value).join(' ');
    relay(params.type === 'error' ? `ERROR ${text}` : text, setHidden);
  } else if (method === 'Runtime.exceptionThrown') {
    console.log(
      `ERROR ${params.exceptionDetails.exception?.description ?? params.exceptionDetails.text}`,
    );
  } else if (method === 'Inspector.targetCrashed') {
    stop(1, 'renderer died');
  }
}

let unread = '';
messages.setEncoding('utf8').on('data', (chunk) => {
  const parts = (unread + chunk).split('\0');
  unread = parts.pop();
  for (const part of parts) receive(JSON.parse(part));
});

const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
await send('Runtime.enable', {}, sessionId);
const { errorText } = await send('Page.navigate', { url }, sessionId);
if (errorText) stop(1, 'load failed');
