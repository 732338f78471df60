// Reads what `otlpSink` sends back from a real receiver, and compares it with the summaries.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { it } from 'node:test';
import { loadOffline } from '../sinks/support/offline.mjs';
import { signalOf, timedSummary, uncleanSummary } from '../sinks/support/summaries.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { Page, seededRandom } from '../support/simulated-page.mjs';
import { mergedHistogram } from '../support/summary.mjs';
import { percentile, pointsIn, startRotel } from './rotel.mjs';

const PERCENTS = [50, 75, 90, 99];
const MODELS = ['UN55TU8000', 'Télé "4K" 映😀'];
const { otlpSink, requests } = loadOffline('otlp');

const sum = (points) => points.reduce((total, { value }) => total + value, 0);

async function post(address, { headers, body }) {
  const reply = await fetch(`http://${address}/v1/metrics`, { method: 'POST', headers, body });
  assert.equal(reply.status, 200, await reply.text());
}

/** Sends `summaries` and then a last one, whose point shows that all have been printed. */
async function readBack({ address, rotel }, summaries, options) {
  const last = { ...uncleanSummary(), app: { name: 'tv-app', version: 'last' } };
  for (const summary of summaries) otlpSink('/', options).send(summary);
  otlpSink('/').send(last);
  for (const request of requests.splice(0)) {
    await post(address, { ...request, body: Buffer.from(request.body) });
  }
  const isLast = ({ labels }) => labels.version === 'last';
  const log = await rotel.until((log) => log.endsWith('\n') && pointsIn(log).some(isLast) && log);
  return { log, points: pointsIn(log).filter((point) => !isLast(point)) };
}

/** The ratios of the receiver's percentiles to those of `histogram`, which is in microseconds. */
function assertClose(points, histogram, what) {
  assert.equal(sum(points), histogram.totalCount, what);
  const buckets = points.flatMap((point) => point.buckets);
  // The receiver keeps samples of 0 outside the buckets.
  const zeros = histogram.totalCount - buckets.reduce((all, [, , count]) => all + count, 0);
  return PERCENTS.map((percent) => {
    const expected = histogram.getValueAtPercentile(percent) / 1000;
    const found = percentile([[0, 0, zeros], ...buckets], percent / 100);
    assert.ok(Math.abs(found - expected) <= 0.02 * expected, `p${percent} of ${what}: ${found}`);
    return expected && Math.abs(found / expected - 1);
  });
}

/** Each `lag` sample counts for its summary's interval. */
function weightedLag(summaries, context) {
  const all = mergedHistogram([], 'lag');
  for (const summary of summaries) {
    const own = mergedHistogram([summary], 'lag', context);
    for (let index = 0; index < own.countsArrayLength; index++) {
      const count = own.getCountAtIndex(index) * summary.probe.sampleIntervalMs;
      if (count) all.recordValueWithCount(own.valueFromIndex(index), count);
    }
  }
  return all;
}

async function simulateSession(seed) {
  const random = seededRandom(seed);
  const page = new Page({ seed });
  const { probe, summaries } = await page.run({
    device: { model: MODELS[seed % 2] },
    sampleIntervalMs: [20, 100, 250][seed % 3],
    flushIntervalMs: 20_000,
  });
  for (let step = 0; step < 100; step++) {
    probe.setContext({ screen: step % 2 ? 'home' : 'player', row: step % 5 });
    page.block(10 ** (random() * (2.5 + (seed % 2) / 2)));
    await page.idle(50 + random() * 100);
  }
  probe.stop();
  return summaries;
}

it('the deltas of many sets add up to their percentiles, in few series', async (t) => {
  const summaries = [];
  for (let seed = 0; seed < 12; seed++) summaries.push(...(await simulateSession(seed)));
  const { points } = await readBack(await startRotel(t), summaries);
  assert.ok(points.every(({ isDelta }) => isDelta));
  const lagSeries = points
    .filter(({ name }) => name === 'lag')
    .map(({ labels }) => JSON.stringify(labels));
  assert.equal(new Set(lagSeries).size, 4);

  const errors = [];
  for (const model of MODELS) {
    for (const screen of ['home', 'player']) {
      const own = summaries.filter(({ device }) => device.model === model);
      const pointsOf = (metric) =>
        points.filter(
          ({ name, labels }) =>
            name === metric && labels.model === model && labels['context.screen'] === screen,
        );
      const lag = weightedLag(own, { screen });
      errors.push(...assertClose(pointsOf('lag'), lag, `lag of ${model} on ${screen}`));
      errors.push(...assertClose(pointsOf('raf'), mergedHistogram(own, 'raf', { screen }), 'raf'));
      const over = (ms) => {
        let count = 0;
        for (let index = 0; index < lag.countsArrayLength; index++) {
          const top = lag.highestEquivalentValue(lag.valueFromIndex(index));
          if (top > ms * 1000) count += lag.getCountAtIndex(index);
        }
        return count;
      };
      assert.deepEqual(
        ['observed', 'busy', 'hang'].map((name) => sum(pointsOf(name))),
        [lag.totalCount, over(50), over(250)],
      );
    }
  }
  const worst = (100 * Math.max(...errors)).toFixed(2);
  t.diagnostic(`${errors.length} percentiles differ by ${worst}% at most`);
});

it('timings, unclean exits, times and chosen labels arrive', async (t) => {
  const now = Date.UTC(2026, 0, 15, 12);
  const timed = timedSummary(1, now);
  timed.slices[0].signals.task = signalOf([
    [0, 5],
    [0.001, 1],
    [59_000, 4],
  ]);
  const unclean = uncleanSummary(now);
  unclean.slices[0].context = { screen: 'player' };
  const by = ['chipset', 'tags.partner', 'screen', 'build'];
  const { log, points } = await readBack(await startRotel(t), [timed, unclean], { by });
  const named = (metric) => points.filter(({ name }) => name === metric);
  for (const name of ['timing.open-details', 'task']) {
    assertClose(named(name), mergedHistogram([timed], name), name);
  }
  const labels = { chipset: 'X1', 'tags.partner': 'acme', 'context.screen': 'player' };
  assert.deepEqual(
    named('unclean').map(({ labels, value }) => [labels, value]),
    [[labels, 1]],
  );
  assert.deepEqual(named('cpu')[0].labels, { ...labels, engine: 'wasm' });
  assert.equal(/service\.name: Str\((.*)\)/.exec(log)[1], 'tv-app');
  const [, startNs, endNs] = /StartTimestamp: (\d+)\nTimestamp: (\d+)/.exec(log);
  assert.deepEqual([startNs / 1e6, endNs / 1e6], [timed.start, timed.start + timed.durationMs]);
});

it('a probe in Chromium reaches the receiver from another origin', async (t) => {
  const receiver = await startRotel(t);
  // rotel has no CORS settings, so this stands in front of it as a gateway would.
  const gateway = createServer(async (request, response) => {
    const headers = { 'Content-Type': request.headers['content-type'] };
    if (request.method === 'POST')
      await post(receiver.address, { headers, body: await buffer(request) });
    response.setHeader('Access-Control-Allow-Headers', 'content-type');
    response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).end();
  });
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  const server = await startServer({ pages: { '/': '<!doctype html>' } });
  const browser = await launchChromium();
  t.after(async () => {
    await browser.close();
    await server.close();
    gateway.close();
  });
  const page = await browser.newPage();
  await page.goto(server.url);
  for (const name of ['loopscope.min.js', 'loopscope.otlp.min.js']) {
    const content = readFileSync(new URL(`../../dist/${name}`, import.meta.url), 'utf8');
    await page.addScriptTag({ content });
  }
  const { summaries, errors } = await page.evaluate(async (url) => {
    const result = { summaries: [], errors: [] };
    const probe = Loopscope.start({
      app: { name: 'tv-app', version: '2.4.0' },
      sink: [Loopscope.otlpSink(url), (summary) => result.summaries.push(summary)],
      sampleIntervalMs: 10,
      onError: (error) => result.errors.push(error.message),
    });
    await new Promise((resolve) => probe.ready(resolve));
    for (let ms = 10; ms < 200; ms += 20) {
      for (const end = performance.now() + ms; performance.now() < end;);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    await new Promise((resolve) => probe.stop(resolve));
    return result;
  }, `http://127.0.0.1:${gateway.address().port}`);
  assert.deepEqual(errors, []);
  const { points } = await readBack(receiver, []);
  const lag = points.filter(({ name }) => name === 'lag');
  assertClose(lag, weightedLag(summaries), 'lag');
});
