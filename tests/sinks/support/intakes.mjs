// Stand-ins for the vendors' intakes. Each throws on a request that breaks a documented limit.
import assert from 'node:assert/strict';

const HOUR_MS = 3_600_000;
const bytes = (value) =>
  Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value));

function leaves(value, path = []) {
  if (typeof value !== 'object' || !value) return [{ path, value }];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]));
}

/** The logs that Datadog would keep. */
export function readDatadog(url, body) {
  assert.ok(url.searchParams.get('dd-api-key'), 'a token');
  assert.ok(bytes(body) <= 5e6, 'at most 5 MB');
  const logs = body.split('\n').map((line) => JSON.parse(line));
  assert.ok(logs.length <= 1000, 'at most 1,000 logs');
  for (const log of logs) {
    assert.ok(!Array.isArray(log) && bytes(log) <= 1e6, 'one object of at most 1 MB a line');
    assert.ok(leaves(log).length < 256, 'under 256 attributes');
    for (const { path } of leaves(log))
      assert.ok(path.length < 10 && path.every((key) => key.length < 50), `${path}`);
    for (const tag of log.ddtags.split(','))
      assert.ok(tag.length <= 200 && tag === tag.toLowerCase(), tag);
  }
  return logs.filter(({ date = Date.now() }) => date > Date.now() - 18 * HOUR_MS);
}

/** The events that Mixpanel would keep, with repeats, as in a raw export. */
export function readMixpanel(body) {
  const data = new URLSearchParams(body).get('data');
  const events = [
    JSON.parse(/^[[{]/.test(data) ? data : Buffer.from(data, 'base64').toString()),
  ].flat();
  assert.ok(events.length <= 2000, 'at most 2,000 events');
  for (const { properties } of events) {
    assert.ok(
      properties.token && typeof properties.distinct_id === 'string',
      'a token and a distinct_id',
    );
    assert.match(properties.$insert_id, /^[a-z\d-]{1,36}$/i);
    assert.ok(
      bytes(properties) < 1e6 && Object.keys(properties).length < 255,
      'under 1 MB and 255 properties',
    );
    for (const name of ['bucket', '$bucket', '$ignore', 'ip'])
      assert.ok(!(name in properties), `${name} is reserved`);
    for (const list of Object.values(properties).filter(Array.isArray)) {
      assert.ok(list.length < 255 && bytes(list) <= 8000, 'a list of under 255 items and 8 KB');
    }
    for (const { path, value } of leaves(properties)) {
      assert.ok(
        path.length <= 3 && (typeof value !== 'string' || bytes(value) <= 255),
        `${path} would be cut`,
      );
    }
  }
  const toMs = (time) => (time < 1e11 ? time * 1000 : time);
  return events.filter(
    ({ properties: { time = Date.now() } }) => toMs(time) > Date.now() - 5 * 24 * HOUR_MS,
  );
}
