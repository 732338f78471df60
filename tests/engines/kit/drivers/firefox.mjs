// node firefox.mjs URL SECONDS: show URL in the Firefox ESR on PATH, headless.
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { relay, startBrowser, stop, url } from './browser-process.mjs';
import { connectMarionette } from './marionette.mjs';

const PREFERENCES = {
  'marionette.port': 0,
  'devtools.console.stdout.content': true,
  'browser.dom.window.dump.enabled': true,
  // No name resolves, which silences whatever background service the preferences below miss.
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.normandy.enabled': false,
  'app.shield.optoutstudies.enabled': false,
  'nimbus.rollouts.enabled': false,
  'app.update.disabledForTesting': true,
  'browser.newtabpage.enabled': false,
  'browser.region.update.enabled': false,
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'toolkit.telemetry.unified': false,
};

const profile = join(homedir(), 'profile');
mkdirSync(profile);
const lines = Object.entries(PREFERENCES).map(
  ([name, value]) => `user_pref("${name}", ${value});\n`,
);
writeFileSync(join(profile, 'user.js'), lines.join(''));

const browser = startBrowser(
  'firefox-esr',
  ['--headless', '--no-remote', '--marionette', '--profile', profile],
  {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, MOZ_CRASHREPORTER_DISABLE: '1' },
  },
);

function setHidden(hidden) {
  return send(hidden ? 'WebDriver:MinimizeWindow' : 'WebDriver:SetWindowRect', {
    width: 1280,
    height: 720,
  });
}

// Firefox's own messages share these streams. A page's strings are in JSON's quotes, and its errors
// name its URL.
const PAGE_MESSAGE = /^console\.(\w+): (".*|\(new \w*Error\(.*"(?:https?|file):.*)$/;
const PAGE_EXCEPTION = /^JavaScript error: (?:https?|file):/;
const QUOTED = /"(?:[^"\\]|\\.)*"/g;

const unquote = (quoted) => JSON.parse(quoted);

function receive(line) {
  const [, level, text] = PAGE_MESSAGE.exec(line) ?? [];
  if (level) relay((level === 'error' ? 'ERROR ' : '') + text.replace(QUOTED, unquote), setHidden);
  else if (PAGE_EXCEPTION.test(line)) console.log(`ERROR ${line}`);
  else console.error(line);
}

for (const input of [browser.stdout, browser.stderr])
  createInterface({ input }).on('line', receive);

const send = await connectMarionette(profile);
await send('WebDriver:Navigate', { url }).catch(() => stop(1, 'load failed'));
