// Makes tests/fixtures/exports/: what the real sinks send, wrapped as each vendor exports it.
//
// After `npm run build`: node tests/sinks/support/exports.mjs
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { loadOffline } from './offline.mjs';
import { awkwardSummary, typicalSummary, uncleanSummary } from './summaries.mjs';

export const FOLDER = new URL('../../fixtures/exports/', import.meta.url);
const NOW = Date.UTC(2026, 0, 15, 12);

const lines = (items) => items.map((item) => JSON.stringify(item) + '\n').join('');
const iso = (ms) => new Date(ms).toISOString();

function datadogFiles(attempts) {
  const { datadogSink, requests } = loadOffline('datadog');
  const logs = attempts.flatMap(({ summary, arrival }) => {
    datadogSink({ clientToken: 'synthetic' }).send(summary);
    return requests
      .pop()
      .body.split('\n')
      .map((line) => ({ ...JSON.parse(line), arrival }));
  });
  logs.push({
    message: 'a log of the app, "not" ours',
    status: 'warn',
    service: 'tv-app',
    ddtags: 'env:prod',
    arrival: NOW,
  });
  const stored = logs
    .map(({ message, status, service, ddtags, arrival, ...attributes }, index) => ({
      id: `synthetic-${index}`,
      date: iso(arrival),
      content: {
        service,
        status,
        message,
        attributes,
        tags: [...ddtags.split(','), 'source:browser'],
      },
    }))
    .reverse();

  const signals = ['lag', 'task', 'microtask', 'raf', 'frame', 'input', 'cpu'];
  const columns = ['record', ...signals.map((name) => `${name}.hdr`)];
  const quote = (text = '') => `"${text.replaceAll('"', '""')}"`;
  const rows = stored.map(({ date, content: { service, message, attributes } }) => {
    const values = columns.map((column) =>
      column.split('.').reduce((value, key) => value?.[key], attributes.loopscope),
    );
    return [date, '', ...[service, ...values].map((value) => JSON.stringify(value)), message]
      .map(quote)
      .join(',');
  });
  const header = [
    'Date',
    'Host',
    'Service',
    ...columns.map((column) => `@loopscope.${column}`),
    'Content',
  ].join(',');
  const data = stored.map(({ id, date, content }) => ({
    id,
    type: 'log',
    attributes: { timestamp: date, ...content },
  }));
  return {
    'datadog.csv': [header, ...rows, ''].join('\n'),
    'datadog-api.json': JSON.stringify({ data, meta: { status: 'done' } }, null, 2) + '\n',
    'datadog-archive.jsonl': lines(
      stored.map(({ id, date, content }) => ({ _id: id, date, source: 'browser', ...content })),
    ),
  };
}

function mixpanelFile(attempts) {
  const { mixpanelSink, requests } = loadOffline('mixpanel');
  const events = attempts.flatMap(({ summary, arrival }) => {
    mixpanelSink({ token: 'synthetic' }).send(summary);
    return JSON.parse(new URLSearchParams(requests.pop().body).get('data')).map(
      ({ event, properties }) => {
        delete properties.token;
        const time = Math.floor((properties.time ?? arrival) / 1000);
        return { event, properties: { ...properties, time, mp_processing_time_ms: arrival } };
      },
    );
  });
  const properties = {
    time: NOW / 1000,
    distinct_id: 'viewer',
    $insert_id: 'synthetic',
    mp_processing_time_ms: NOW,
  };
  return lines([...events, { event: 'Play', properties }]);
}

/** The text of each vendor's export, by file name, for a list of `{ summary, arrival }`. */
export function exportsOf(attempts) {
  return { ...datadogFiles(attempts), 'mixpanel.jsonl': mixpanelFile(attempts) };
}

/** The text of each fixture, by name. */
export function makeExports() {
  const slowClock = typicalSummary({ session: '1234567890123456', seq: 0 }, Date.UTC(2015, 0, 1));
  const summaries = [
    typicalSummary({}, NOW),
    awkwardSummary(NOW + 60_000),
    uncleanSummary(NOW + 120_000),
    slowClock,
  ];
  const attempts = summaries.map((summary, index) => ({
    summary,
    arrival: NOW + 60_000 * index + 200,
  }));
  attempts.push({ summary: { ...summaries[0], sent: NOW + 240_000 }, arrival: NOW + 240_200 });
  return {
    'summaries.jsonl': lines(summaries),
    ...exportsOf(attempts),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, text] of Object.entries(makeExports()))
    writeFileSync(new URL(name, FOLDER), text);
}
