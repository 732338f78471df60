// The platforms here are mocks, written from their vendors' documentation.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Page, plain } from '../support/simulated-page.mjs';

const forbidden = () => assert.fail('SecurityError');

async function deviceOf(makeGlobals, options) {
  const page = new Page();
  Object.assign(
    page.window,
    makeGlobals((callback) => page.window.setTimeout(callback, 5)),
  );
  const { probe, errors } = await page.run(options);
  await page.idle(100);
  assert.deepEqual(errors, []);
  const { userAgent, ...device } = plain(probe.snapshot().device);
  assert.equal(userAgent, 'Simulated TV');
  return device;
}

const productinfo = {
  getRealModel: () => 'UN55TU8000',
  getModelCode: () => '20_KANTSU2',
  getFirmware: () => 'T-KTSU2-1402.5',
};
const TIZEN = { platform: 'tizen', brand: 'Samsung' };

test('Tizen gives its model, board and firmware, and is never asked for its identifier', async () => {
  let isAsked = false;
  const device = await deviceOf(() => ({
    tizen: {},
    webapis: { productinfo: { ...productinfo, getDuid: () => (isAsked = true) } },
  }));
  assert.deepEqual(
    [device, isAsked],
    [{ ...TIZEN, model: 'UN55TU8000', chipset: '20_KANTSU2', firmware: 'T-KTSU2-1402.5' }, false],
  );
});

test('Tizen without the privilege is no error, and the system information stands in', async () => {
  const device = await deviceOf((later) => ({
    webapis: {
      productinfo: { getRealModel: forbidden, getModelCode: forbidden, getFirmware: forbidden },
    },
    tizen: {
      systeminfo: {
        getPropertyValue: (id, onValue) =>
          later(() => onValue({ model: 'UTU8000', buildVersion: 'B1' })),
      },
    },
  }));
  assert.deepEqual(device, { ...TIZEN, model: 'UTU8000', firmware: 'B1' });
});

test('webOS gives its model at once and its chipset through Luna', async () => {
  const device = await deviceOf((later) => ({
    PalmSystem: { deviceInfo: '{"modelName":"55UM7250PVA","platformVersion":"05.40.45"}' },
    webOS: {
      deviceInfo: (onInfo) => later(() => onInfo({ modelName: 'webOS Device', brandName: 'LG' })),
    },
    PalmServiceBridge: class {
      call(uri, json) {
        assert.deepEqual(JSON.parse(json), { keys: ['boardType'] });
        later(() => this.onservicecallback('{"returnValue":true,"boardType":"K5LP_DVB"}'));
      }
    },
  }));
  assert.deepEqual(device, {
    platform: 'webos',
    brand: 'LG',
    model: '55UM7250PVA',
    chipset: 'K5LP',
    firmware: '05.40.45',
  });
});

test('webOS answers that are not JSON are no error', async () => {
  const device = await deviceOf((later) => ({
    PalmSystem: { deviceInfo: '' },
    PalmServiceBridge: class {
      call = () => later(() => this.onservicecallback('Denied'));
    },
  }));
  assert.deepEqual(device, { platform: 'webos' });
});

test('VIDAA gives what its functions know', async () => {
  const device = await deviceOf(() => ({
    Hisense_GetModelName: () => 'HE55A6100',
    Hisense_GetBrand: () => 'Hisense',
    Hisense_GetFirmWareVersion: () => 'V0000.01',
    Hisense_GetChipSetName: () => 'MSD6886',
  }));
  assert.deepEqual(device, {
    platform: 'vidaa',
    brand: 'Hisense',
    model: 'HE55A6100',
    chipset: 'MSD6886',
    firmware: 'V0000.01',
  });
});

test('Titan OS gives its brand, board and firmware, and its identifiers are not read', async () => {
  let isRead = false;
  const Product = { platform: 'NT72690', firmwareVersion: '247.004' };
  for (const key of ['mac', 'deviceID'])
    Object.defineProperty(Product, key, { enumerable: true, get: () => (isRead = true) });
  const titan = (getDeviceInfo) =>
    deviceOf(() => ({ TitanSDK: { deviceInfo: { getDeviceInfo } } }));
  const device = await titan(async () => ({ Channel: { brand: 'Philips' }, Product }));
  assert.deepEqual(
    [device, isRead],
    [{ platform: 'titanos', brand: 'Philips', chipset: 'NT72690', firmware: '247.004' }, false],
  );
  assert.deepEqual(await titan(() => Promise.reject(new Error())), { platform: 'titanos' });
});

test('what the app says wins over detection, and null removes a detected label', async () => {
  const device = await deviceOf(() => ({ webapis: { productinfo } }), {
    device: { model: 'Mine', firmware: null },
  });
  assert.deepEqual(device, { ...TIZEN, model: 'Mine', chipset: '20_KANTSU2' });
});

test('identity that arrives late is in the open window', async () => {
  const { probe, summaries } = await new Page().run();
  probe.setDevice({ brand: 'Sky', userAgent: null });
  probe.flush();
  assert.deepEqual(summaries[0].device, { brand: 'Sky' });
});
