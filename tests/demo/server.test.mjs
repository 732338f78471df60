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
  onSummary: (summary) => received.push(summary.seq),
});
beforeEach(() => (received = []));
after(() => server.close());

const summary = (seq) => JSON.stringify({ v: 1, seq, slices: [] });
const post = async (body) =>
  (await fetch(`${server.url}v1/summaries`, { method: 'POST', body })).status;

/** Not `fetch`, which would tidy the path before sending it. */
async function statusOf(path) {
  const [response] = await once(get(server.url, { path }), 'response');
  return response.resume().statusCode;
}

it('serves the page, its script and its video', async () => {
  for (const path of ['/', '/?from=tv', '/css/stage.css', '/app.js', '/video/hills.webm']) {
    assert.equal(await statusOf(path), 200, path);
  }
});

it('serves nothing from outside www/', async () => {
  const target = 'tests/engines/pages/boot.html';
  for (const prefix of ['/', '//', '/../', '/js/../../', '/%2e%2e/', '/..%2f', '/..\\', '/%00']) {
    assert.equal(await statusOf(prefix + target), 404, prefix);
  }
});

it('serves a part of the video', async () => {
  const response = await fetch(`${server.url}video/hills.webm`, {
    headers: { Range: 'bytes=1-3' },
  });
  assert.deepEqual([response.status, (await response.arrayBuffer()).byteLength], [206, 3]);
  assert.match(response.headers.get('Content-Range'), /^bytes 1-3\/\d{6}$/);
});

it('says that there is no dashboard yet', async () => {
  const response = await fetch(`${server.url}dashboard/sessions?id=1`);
  assert.equal(response.status, 503);
  assert.match(await response.text(), /not up yet/);
});

it('has a summary sent again while there is no collector, and prints it once', async () => {
  assert.deepEqual([await post(summary(7)), await post(summary(7))], [503, 503]);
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
