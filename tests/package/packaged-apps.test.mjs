import { parse } from 'acorn';
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { openRig } from './support/app.mjs';
import { attempt, installExample, succeed } from './support/consumer.mjs';

async function build(name, endpoint) {
  const folder = await installExample(name);
  const refusal = await attempt(folder, ['npm', 'run', 'build'], { LOOPSCOPE_URL: '' });
  assert.notEqual(refusal.status, 0);
  assert.match(refusal.output, /Set LOOPSCOPE_URL/);
  await succeed(folder, ['npm', 'run', 'build'], { LOOPSCOPE_URL: endpoint });
  const path = (file) => join(folder, 'dist', file);
  for (const script of ['main.js', 'loopscope.min.js'])
    parse(readFileSync(path(script), 'utf8'), { ecmaVersion: 5 });
  return path;
}

function identity({ device: { userAgent, ...labels } }) {
  assert.ok(userAgent);
  return labels;
}

function pngSize(path) {
  const bytes = readFileSync(path);
  assert.equal(bytes.toString('latin1', 1, 4), 'PNG');
  return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
}

function readTizenManifest(xml) {
  const manifest = new DOMParser().parseFromString(xml, 'application/xml');
  const values = (tag, name) =>
    [...manifest.getElementsByTagName(tag)].map((element) => element.getAttribute(name));
  return {
    isWellFormed: !manifest.querySelector('parsererror'),
    privileges: values('tizen:privilege', 'name').sort(),
    origins: values('access', 'origin'),
    files: [...values('content', 'src'), ...values('icon', 'src')],
    id: values('tizen:application', 'id')[0],
    packageId: values('tizen:application', 'package')[0],
  };
}

function mockWebapis() {
  window.webapis = {
    productinfo: {
      getRealModel: () => 'UN55TU8000',
      getModelCode: () => '20_KANTSU2_UHD',
      getFirmware: () => 'T-KTSU2AKUC-1402.5',
    },
  };
}

function mockWebOs() {
  window.PalmSystem = {
    deviceInfo: JSON.stringify({ modelName: 'OLED55CXPUA', platformVersion: '04.40.70' }),
  };
  window.PalmServiceBridge = class {
    call() {
      setTimeout(() =>
        this.onservicecallback(JSON.stringify({ returnValue: true, boardType: 'O20_ATSC_US' })),
      );
    }
  };
}

test('the Tizen example declares what the probe needs, and reports its model from file://', async (t) => {
  const { page, server, endpoint, receive } = await openRig(t);
  const path = await build('tizen', endpoint);

  const manifest = await page.evaluate(readTizenManifest, readFileSync(path('config.xml'), 'utf8'));
  assert.ok(manifest.isWellFormed);
  assert.deepEqual(manifest.privileges, [
    'http://developer.samsung.com/privilege/productinfo',
    'http://tizen.org/privilege/internet',
  ]);
  assert.deepEqual(manifest.origins, [server.url]);
  assert.deepEqual(manifest.files.map(path).map(existsSync), [true, true]);
  assert.match(manifest.packageId, /^[A-Za-z0-9]{10}$/);
  assert.ok(manifest.id.startsWith(`${manifest.packageId}.`));

  // Off the TV, $WEBAPIS is a plain folder name. So the model arrives only if the page's own script tag is right.
  mkdirSync(path('$WEBAPIS/webapis'), { recursive: true });
  writeFileSync(path('$WEBAPIS/webapis/webapis.js'), `(${mockWebapis})();`);
  await page.addInitScript(() => {
    const exit = () => (window.statusAtExit = window.probe.status());
    window.tizen = { application: { getCurrentApplication: () => ({ exit }) } };
  });
  await page.goto(pathToFileURL(path('index.html')).href);
  assert.deepEqual(identity(await receive(() => page.keyboard.press('Enter'))), {
    platform: 'tizen',
    brand: 'Samsung',
    model: 'UN55TU8000',
    chipset: '20_KANTSU2_UHD',
    firmware: 'T-KTSU2AKUC-1402.5',
  });

  await page.evaluate(() =>
    document.dispatchEvent(new KeyboardEvent('keydown', { keyCode: 10009 })),
  );
  assert.equal(await page.evaluate(() => window.statusAtExit), 'stopped');
});

test('the webOS example has the manifest and icons that LG asks for, and reports its model from file://', async (t) => {
  const { page, endpoint, receive } = await openRig(t);
  const path = await build('webos', endpoint);

  const manifest = JSON.parse(readFileSync(path('appinfo.json'), 'utf8'));
  assert.match(manifest.id, /^[a-z0-9][a-z0-9.-]+$/);
  assert.match(manifest.version, /^\d+\.\d+\.\d+$/);
  assert.equal(manifest.type, 'web');
  assert.ok(manifest.title);
  assert.deepEqual(pngSize(path(manifest.icon)), [80, 80]);
  assert.deepEqual(pngSize(path(manifest.largeIcon)), [130, 130]);

  await page.addInitScript(mockWebOs);
  await page.goto(pathToFileURL(path(manifest.main)).href);
  const isComplete = ({ device, slices }) => device.chipset && slices[0].signals.lag;
  assert.deepEqual(identity(await receive(() => page.keyboard.press('Enter'), isComplete)), {
    platform: 'webos',
    model: 'OLED55CXPUA',
    chipset: 'O20',
    firmware: '04.40.70',
  });
});
