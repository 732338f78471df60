// The `headers` option of `httpSink`, and tokens that expire.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Page } from '../support/simulated-page.mjs';

const HOUR_MS = 3_600_000;

async function launch(headers, reply = () => ({ status: 204 })) {
  const page = new Page();
  const requests = [];
  page.network = (request) => {
    requests.push(request);
    return reply(request);
  };
  const options = { sink: page.httpSink({ headers }), flushIntervalMs: 2e9 };
  return { page, requests, ...(await page.run({ ...options, sampleIntervalMs: HOUR_MS })) };
}

for (const [shape, headers] of Object.entries({
  'an object': { authorization: 'Bearer t', unset: undefined },
  Headers: new Headers({ Authorization: 'Bearer t' }),
  'a Map': new Map([['authorization', 'Bearer t']]),
  'a list of pairs': [['authorization', 'Bearer t']],
  'a function': () => new Headers({ Authorization: 'Bearer t' }),
  'an async function': async () => ({ authorization: 'Bearer t' }),
})) {
  test(`headers can be ${shape}`, async () => {
    const { page, probe, requests, errors } = await launch(headers);
    probe.pause();
    await page.idle(0);
    await page.idle(1000);
    assert.deepEqual(
      [requests.map(({ headers }) => headers), errors, page.beacons, page.device.records],
      [[{ authorization: 'Bearer t' }], [], [], []],
    );
  });
}

for (const [shape, headers] of Object.entries({
  text: 'Authorization: Bearer t',
  'a list of texts': ['Authorization: Bearer t'],
  'a function that returns text': () => 'Bearer t',
  'a function that returns nothing': () => {},
})) {
  test(`with ${shape} as headers nothing is sent or lost, and the error says why`, async () => {
    const { page, probe, requests, errors } = await launch(headers);
    probe.stop();
    assert.deepEqual([requests, page.device.records.length], [[], 1]);
    assert.match(errors[0].message, /headers must be an object/);
  });
}

test('with no headers the type is stated, because an old WebKit picks another', async () => {
  const { probe, requests } = await launch(undefined);
  probe.flush();
  assert.deepEqual(requests[0].headers, { 'Content-Type': 'text/plain;charset=UTF-8' });
});

test('summaries outlast an expired token, and each attempt asks for the current one', async () => {
  let token = 'expired';
  const arrived = [];
  const { page, probe, errors } = await launch(
    () => ({ Authorization: token }),
    ({ headers, summary }) => {
      if (headers.Authorization !== 'fresh') return { status: 401 };
      arrived.push(summary);
      return { status: 204 };
    },
  );
  for (let flushes = 0; flushes < 5; flushes++) probe.flush();
  await page.idle(HOUR_MS);
  token = 'fresh';
  await page.idle(HOUR_MS);
  assert.deepEqual(arrived.map(({ seq }) => seq).sort(), [0, 1, 2, 3, 4]);
  assert.deepEqual(
    errors.map(({ message }) => message),
    ['Loopscope: a sink will be tried again: HTTP 401'],
  );
});
