// Sets with no API of their own: client hints, and the recipe of docs/identity.md. All are mocks.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { runInNewContext } from 'node:vm';
import { Page, plain } from '../support/simulated-page.mjs';

async function deviceWith(answer, globals) {
  const page = new Page();
  Object.assign(page.window, globals);
  page.window.navigator.userAgentData = { getHighEntropyValues: answer };
  const { probe, errors } = await page.run();
  await page.idle(100);
  assert.deepEqual(errors, []);
  const { userAgent, ...device } = plain(probe.snapshot().device);
  assert.equal(userAgent, 'Simulated TV');
  return device;
}

/** A browser gives only the hints that it is asked for. */
const hints = (all) => async (names) => Object.fromEntries(names.map((name) => [name, all[name]]));

test('client hints give the model that a user agent hides', async () => {
  assert.deepEqual(await deviceWith(hints({ model: 'Xbox' })), { model: 'Xbox' });
  assert.deepEqual(await deviceWith(hints({ model: '' })), {});
});

test("refused hints are no error, and a platform's own API wins over them", async () => {
  assert.deepEqual(await deviceWith(() => Promise.reject(new Error('NotAllowedError'))), {});
  const PalmSystem = { deviceInfo: '{"modelName":"55Z9"}' };
  assert.deepEqual(await deviceWith(hints({ model: 'TV' }), { PalmSystem }), {
    platform: 'webos',
    model: '55Z9',
  });
});

test("a hosted Tizen app gets its launcher's identity, or starts without it", () => {
  const page = readFileSync(new URL('../../docs/identity.md', import.meta.url), 'utf8');
  const blocks = [...page.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
  const [launcher, hosted] = ['productinfo', 'location.search'].map((word) =>
    blocks.find((code) => code.includes(word)),
  );
  function deviceOf(productinfo) {
    const location = {};
    runInNewContext(launcher, { webapis: { productinfo }, location });
    const start = ({ device }) => plain(device);
    return runInNewContext(hosted, { location: new URL(location.href), start, app: {}, sink: {} });
  }
  const productinfo = {
    getRealModel: () => 'UN55TU8000',
    getModelCode: () => '20_KANTSU2',
    getFirmware: () => 'T-KTSU2-1402.5',
  };
  assert.deepEqual(deviceOf(productinfo), {
    model: 'UN55TU8000',
    chipset: '20_KANTSU2',
    firmware: 'T-KTSU2-1402.5',
  });
  assert.deepEqual(deviceOf(undefined), { model: null, chipset: null, firmware: null });
});
