// Reads the fixtures, and holds what today's code gives to what the release gave.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

export const FIXTURES = fileURLToPath(new URL('../fixtures/', import.meta.url));

/** The bytes of a fixture, unpacked if its name ends in `.gz`. */
export function readFixture(name) {
  const bytes = readFileSync(join(FIXTURES, name));
  return name.endsWith('.gz') ? gunzipSync(bytes) : bytes;
}

export const readJsonFixture = (name) => JSON.parse(readFixture(name));

/** A folder that goes when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'loopscope-release-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The path of a copy that a test may change. */
export function copyOfFixture(name) {
  const path = join(scratchFolder(), name.replace(/\.gz$/, ''));
  writeFileSync(path, readFixture(name));
  return path;
}

/** Every value in `data` by its path, such as `groups[0].p90`. */
function leaves(data, path = '') {
  if (data === null || typeof data !== 'object') return [[path, data]];
  return Object.entries(data).flatMap(([key, value]) =>
    leaves(value, Array.isArray(data) ? `${path}[${key}]` : `${path}.${key}`),
  );
}

/** The distinct paths of the fields in `data`, such as `groups[].p90`. */
export function fieldsOf(data, path = '') {
  if (data === null || typeof data !== 'object') return [];
  const paths = Object.entries(data).flatMap(([key, value]) => {
    if (Array.isArray(data)) return fieldsOf(value, path && `${path}[]`);
    const field = path ? `${path}.${key}` : key;
    return [field, ...fieldsOf(value, field)];
  });
  return [...new Set(paths)].sort();
}

/** Fails unless `today` has every value of `released` in the same place. It may have more. */
export function assertValuesKept(today, released) {
  const values = new Map(leaves(today));
  const expected = leaves(released);
  assert.ok(expected.length > 0, 'the fixture is empty');
  const changes = expected
    .filter(([path, value]) => values.get(path) !== value)
    .map(([path, value]) => `${path} was ${value}, and is ${values.get(path)}`);
  assert.deepEqual(changes, []);
}

/** Both map a heading to a list of names. Fails if a released name has gone. */
export function assertNamesKept(today, released) {
  const lines = (lists) =>
    Object.entries(lists).flatMap(([heading, names]) => names.map((name) => `${heading}: ${name}`));
  const present = new Set(lines(today));
  const expected = lines(released);
  assert.ok(expected.length > 0, 'the fixture is empty');
  const gone = expected.filter((line) => !present.has(line));
  assert.deepEqual(gone, []);
}
