import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertValidSummary } from '../support/summary.mjs';
import { FOLDER, makeExports } from './support/exports.mjs';
import { fromDatadog, fromMixpanel, rebuild } from './support/rebuild.mjs';

const read = (name) => readFileSync(new URL(name, FOLDER), 'utf8');
const readLines = (name) =>
  read(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const originals = readLines('summaries.jsonl');
const fromLogs = (logs) =>
  fromDatadog(
    logs
      .map((log) => log.attributes)
      .filter((all) => all.loopscope)
      .reverse(),
  );

test('the sinks still write the stored event format', () => {
  for (const [name, text] of Object.entries(makeExports())) {
    const normal = (content) => (name.endsWith('.json') ? JSON.parse(content) : content);
    assert.deepEqual(normal(text), normal(read(name)), name);
  }
});

test('the original summaries are valid', () => originals.forEach(assertValidSummary));

test('a Datadog archive and a Logs API reply give the summaries back', () => {
  assert.deepEqual(fromLogs(readLines('datadog-archive.jsonl')), originals);
  assert.deepEqual(
    fromLogs(JSON.parse(read('datadog-api.json')).data.map((log) => log.attributes)),
    originals,
  );
});

test('a Datadog CSV export gives the summaries back', () => {
  const [header, ...rows] = read('datadog.csv').trim().split('\n');
  const parts = rows.reverse().flatMap((row) => {
    const cells = [...row.matchAll(/"((?:[^"]|"")*)"/g)].map(([, cell]) =>
      cell.replaceAll('""', '"'),
    );
    const value = (name) =>
      JSON.parse(cells[header.split(',').indexOf(`@loopscope.${name}`)] || 'null');
    return value('record')
      ? [{ record: value('record'), hdr: (name) => value(`${name}.hdr`) }]
      : [];
  });
  assert.deepEqual(rebuild(parts), originals);
});

test('a Mixpanel raw export gives the summaries back', () => {
  assert.deepEqual(
    fromMixpanel(readLines('mixpanel.jsonl').filter(({ event }) => event === 'loopscope')),
    originals,
  );
});
