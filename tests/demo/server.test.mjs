// The demo's server: what it serves, what it accepts, and what it refuses.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { after, beforeEach, it } from 'node:test';
import { BODY_LIMIT_BYTES } from '../../scripts/demo/receive-summary.mjs';
import { serveDemo } from '../../scripts/demo/server.mjs';

let received = [];
const server = await serveDemo({
  port: 0,
  collectorUrl: '/collector',
  onSummary: (summary) => received.push(summary.seq),
});
beforeEach(() => (received = []));
after(() => server.close());

const summary = (seq) => JSON.stringify({ v: 1, seq, slices: [] });
const post = async (body) =>
  (await fetch(`${server.url}terminal`, { method: 'POST', body })).status;

/** Not `fetch`, which would tidy the path before sending it. */
async function statusOf(path) {
  const [response] = await once(get(server.url, { path }), 'response');
  return response.resume().statusCode;
}

it('serves the demo and the built scripts', async () => {
  for (const path of ['/', '/?from=tv', '/css/stage.css', '/js/app.js', '/dist/loopscope.min.js']) {
    assert.equal(await statusOf(path), 200, path);
  }
});

it('serves nothing from outside www/ and dist/', async () => {
  const target = 'tests/engines/pages/harness.js';
  for (const prefix of [
    '/',
    '//',
    '/../',
    '/dist/../',
    '/js/../../',
    '/%2e%2e/',
    '/..%2f',
    '/..\\',
    '/%00',
  ]) {
    assert.equal(await statusOf(prefix + target), 404, prefix);
  }
});

it('tells the page where the collector is', async () => {
  assert.equal(
    await (await fetch(`${server.url}settings.js`)).text(),
    'var COLLECTOR_URL = "/collector";\n',
  );
});

it('hands on a summary for the terminal', async () => {
  assert.equal(await post(summary(7)), 204);
  assert.deepEqual(received, [7]);
});

it('refuses a body that holds anything but a summary', async () => {
  for (const body of [
    '',
    'null',
    '{',
    '{"v":2,"slices":[]}',
    '{"v":1}',
    `${summary(0)}\nnonsense`,
  ]) {
    assert.equal(await post(body), 400, body);
  }
  assert.deepEqual(received, []);
});

it('refuses a body over the limit', async () => {
  assert.equal(await post(summary(0).padEnd(BODY_LIMIT_BYTES + 1)), 413);
  assert.deepEqual(received, []);
});
