// A collector with a scratch store, a browser page that notes its problems, and summaries to show.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import hdr from 'hdr-histogram-js';
import { buildCommand, startCollector } from '../../scripts/lib/command.mjs';

const command = buildCommand();

export async function startFleet({ token, args } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'loopscope-fleet-'));
  const store = join(folder, 'fleet.db');
  const collector = await startCollector({ command, store, port: 0, token, args });
  const run = (...args) => execFileSync(command, [...args, '--store', store], { encoding: 'utf8' });
  return {
    folder,
    url: collector.dashboardUrl,
    summariesUrl: collector.summariesUrl,
    run,
    report: (...args) => JSON.parse(run('report', '--format', 'json', ...args)).groups,
    async post(summaries) {
      const response = await fetch(collector.summariesUrl, {
        method: 'POST',
        body: JSON.stringify(summaries),
      });
      const reply = await response.json();
      assert.deepEqual([response.status, reply.refused], [200, undefined]);
      return reply;
    },
    async close() {
      await collector.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** The test fails if the page throws, opens a dialog or breaks its Content-Security-Policy. */
export async function openPage(t, browser, url, options) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const problems = [];
  const requests = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('dialog', (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  page.on(
    'console',
    (message) => /Content.Security.Policy/.test(message.text()) && problems.push(message.text()),
  );
  page.on('request', (request) => requests.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  const response = await page.goto(url);
  async function follow(locator) {
    await Promise.all([page.waitForEvent('load'), locator.click()]);
  }
  return {
    page,
    response,
    requests,
    follow,
    texts: (selector) => page.locator(selector).allTextContents(),
  };
}

/** `text` must be `value` in its `unit`, rounded to the digits that it has. */
export function assertShows(text, value, unit) {
  const [, digits, decimals = '', rest] = /^<?(\d+(?:\.(\d+))?) ?(.*)$/.exec(text) ?? [];
  const error = Math.abs(digits - (unit === 'share' ? value * 100 : value));
  assert.ok(error <= 0.5001 * 10 ** -decimals.length, `${text} for ${value}`);
  assert.equal(rest, unit === 'share' ? '%' : (unit ?? ''));
}

/** A session of its own, with one slice for each of `slices`: a context and its `lag` values. */
export function summaryOf({ device = {}, tags, slices = [{ context: {}, lagMs: [5] }] }) {
  const encode = (lagMs) => {
    const histogram = hdr.build({
      highestTrackableValue: 60_000_000,
      numberOfSignificantValueDigits: 2,
    });
    for (const ms of lagMs) histogram.recordValue(ms * 1000);
    return hdr.encodeIntoCompressedBase64(histogram);
  };
  return {
    v: 1,
    session: randomUUID(),
    seq: 0,
    start: Date.now() - 5000,
    durationMs: 5000,
    app: { name: 'tv-app', version: '2.4.0' },
    device,
    tags,
    probe: { version: '0.1.0', engine: 'wasm', sampleIntervalMs: 1000, clockStepMs: 0.005 },
    slices: slices.map(({ context, lagMs }) => ({
      context,
      activeMs: 5000,
      signals: { lag: { hdr: encode(lagMs) } },
    })),
  };
}
