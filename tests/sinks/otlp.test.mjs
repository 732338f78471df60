// What `otlpSink` does with options and replies. `tests/export` reads its output back.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadOffline } from './support/offline.mjs';
import { typicalSummary } from './support/summaries.mjs';

const { otlpSink, requests } = loadOffline('otlp');
const ENDPOINT = 'http://127.0.0.1:4318';

function requestOf(sink, summary = typicalSummary()) {
  sink.send(summary);
  return requests.pop();
}

/** `undefined` if the summary counts as delivered. */
function errorAfter(status, body) {
  let error;
  const attempt = otlpSink(ENDPOINT).send(typicalSummary());
  attempt.then(
    () => {},
    (thrown) => (error = thrown),
  );
  requests.pop().reply(status, body);
  return error;
}

test('a URL with no path gets /v1/metrics, and any other is used as it is', () => {
  for (const [url, expected] of [
    [ENDPOINT, `${ENDPOINT}/v1/metrics`],
    [`${ENDPOINT}/`, `${ENDPOINT}/v1/metrics`],
    [`${ENDPOINT}/otlp/v1/metrics?key=1`, `${ENDPOINT}/otlp/v1/metrics?key=1`],
    ['/metrics', '/metrics'],
  ]) {
    assert.equal(requestOf(otlpSink(url)).url, expected);
  }
});

test('headers are asked for on each attempt', () => {
  let token = 0;
  const sink = otlpSink(ENDPOINT, { headers: () => ({ Authorization: `Bearer ${token++}` }) });
  requestOf(sink);
  assert.deepEqual(requestOf(sink).headers, {
    Authorization: 'Bearer 1',
    'Content-Type': 'application/x-protobuf',
  });
});

test('two sessions with the same samples give the same request', () => {
  const [first, second] = [
    { session: '0000000000000001', seq: 0, cohort: 1, ageMs: 5 },
    { session: '0000000000000002', seq: 9, cohort: 2, ageMs: 6 },
  ].map((identity) => [...requestOf(otlpSink(ENDPOINT), typicalSummary(identity, 1e12)).body]);
  assert.deepEqual(first, second);
});

test('a window with no samples makes no request', () => {
  const slices = [{ context: {}, activeMs: 10, signals: {} }];
  assert.equal(requestOf(otlpSink(ENDPOINT), typicalSummary({ slices })), undefined);
});

test('only the statuses that OTLP names, 401 and a lost connection are tried again', () => {
  const statuses = [0, 400, 401, 403, 408, 413, 415, 429, 500, 502, 503, 504];
  assert.deepEqual(
    statuses.filter((status) => errorAfter(status).retryable),
    [0, 401, 429, 502, 503, 504],
  );
});

test('rejected points inside a 200 are final, a warning is not, and a web page is retried', () => {
  assert.equal(errorAfter(200, '\n\x06\x08\x02\x12\x02no').retryable, false);
  assert.equal(errorAfter(200, '<!doctype html>').retryable, true);
  for (const body of ['', '\n\x00', '\n\x08\x12\x06a note']) {
    assert.equal(errorAfter(200, body), undefined);
  }
});

test('a wrong option is named in a final error', () => {
  for (const [url, options, problem] of [
    [undefined, {}, /must be a URL/],
    [{ url: ENDPOINT }, {}, /first argument must be a URL/],
    [ENDPOINT, { by: 'model' }, /by must list/],
    [ENDPOINT, { by: ['session'] }, /by must list/],
    [ENDPOINT, { scale: 7 }, /scale must/],
    [ENDPOINT, { scale: '3' }, /scale must/],
  ]) {
    assert.throws(() => requestOf(otlpSink(url, options)), { retryable: false, message: problem });
  }
  assert.deepEqual(requests, []);
});
