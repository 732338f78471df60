import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { findChromium } from '../../scripts/lib/chromium.mjs';
import { attempt, installExample, succeed } from './support/consumer.mjs';

const folder = await installExample('playwright');
const variables = { CHROMIUM: findChromium() };

/** Runs the example with one edit, as a developer might make it, and gives what its failing test printed. */
async function failureAfterEdit(t, file, before, after) {
  const path = join(folder, file);
  const original = readFileSync(path, 'utf8');
  assert.ok(original.includes(before), `${file} has ${before}`);
  t.after(() => writeFileSync(path, original));
  writeFileSync(path, original.replace(before, after));
  const { status, output } = await attempt(folder, ['npm', 'test'], variables);
  assert.equal(status, 1, output);
  return output;
}

test('the budget example passes on a healthy page', async () => {
  assert.match(await succeed(folder, ['npm', 'test'], variables), /1 passed/);
});

test('the budget example fails on a page that blocks on every key', async (t) => {
  const stall = 'for (const end = Date.now() + 400; Date.now() < end; );';
  const output = await failureAfterEdit(t, 'app/main.js', 'function drawRail() {', `$& ${stall}`);
  assert.match(
    output,
    /lag in \{"screen":"home"\} is over budget: .*p90 is [\d.]+ ms, limit 150 ms/,
  );
});

test('the budget example fails when there are too few samples to tell', async (t) => {
  // Pausing in the page bounds the samples, however slowly a busy machine drives the browser.
  const pause = 'probe.ready(() => setTimeout(probe.pause, 300));';
  const output = await failureAfterEdit(t, 'app/main.js', 'let first = 0;', `$& ${pause}`);
  assert.match(output, /too few samples of lag in \{"screen":"home"\}: \d+ of the 200 needed/);
});

test('the budget example fails when the probe fails', async (t) => {
  const output = await failureAfterEdit(t, 'app/main.js', "version: '1.0.0'", "version: ''");
  assert.match(output, /the probe failed.*app\.version must be given/);
});

test('the budget example fails when the app does not use the recorder', async (t) => {
  const output = await failureAfterEdit(t, 'app/main.js', '= window.recorder', '= false');
  assert.match(output, /the probe never ran/);
});
