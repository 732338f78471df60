// The probe as a guest in real Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { assertValidSummary } from '../support/summary.mjs';

const script = (name = 'loopscope.min.js') => `<script src="/dist/${name}"></script>`;

let browser;
before(async () => (browser = await launchChromium()));
after(() => browser.close());

/**
 * Opens `html` in a fresh profile. In the page, `begin(options)` starts a probe and waits until it
 * has loaded.
 */
async function open(t, html = script(), { reply, pages } = {}) {
  const server = await startServer({ pages: { '/': html, '/other': '', ...pages }, reply });
  const context = await browser.newContext();
  const pageErrors = [];
  context.on('weberror', (error) => pageErrors.push(error.error()));
  t.after(async () => {
    await Promise.all([context.close(), server.close()]);
    assert.deepEqual(pageErrors, []);
  });
  await context.addInitScript(() => {
    window.begin = (options) => {
      const sink = Loopscope.httpSink('/v1/summaries');
      window.probe = Loopscope.start({
        app: { name: 'tv-app', version: '1' },
        sink,
        sampleIntervalMs: 10,
        ...options,
      });
      return new Promise(window.probe.ready);
    };
  });
  const newPage = async () => {
    const page = await context.newPage();
    await page.goto(server.url);
    return page;
  };
  return { server, context, newPage, page: await newPage() };
}

async function until(condition) {
  for (const end = Date.now() + 60_000; !(await condition()); await sleep(50))
    assert.ok(Date.now() < end, `never: ${condition}`);
}

const stop = (page) => page.evaluate(() => new Promise(window.probe.stop));
const flush = (page) => page.evaluate(() => new Promise(window.probe.flush));

for (const [name, engine] of [
  ['loopscope.min.js', 'wasm'],
  ['loopscope.wasm.min.js', 'wasm'],
  ['loopscope.es5.min.js', 'js'],
]) {
  test(`${name} posts a valid summary as text/plain, with no cookie and no second file`, async (t) => {
    const { page, server, context } = await open(t, script(name));
    const fetched = [];
    page.on('request', (request) => fetched.push(new URL(request.url()).pathname));
    await page.evaluate(() => window.begin());
    await until(() => page.evaluate(() => window.probe.snapshot().slices[0].signals.frame));
    await stop(page);
    server.summaries.forEach(assertValidSummary);
    assert.equal(server.summaries[0].probe.engine, engine);
    assert.match(server.requests[0].headers['content-type'], /^text\/plain/);
    assert.deepEqual(
      [[...new Set(fetched)].filter((path) => path !== '/favicon.ico'), await context.cookies()],
      [['/v1/summaries'], []],
    );
  });
}

test('when the CSP refuses wasm, the JavaScript engine takes over', async (t) => {
  const { page, server } = await open(t, {
    body: script(),
    headers: { 'Content-Security-Policy': "script-src 'self'" },
  });
  assert.equal(await page.evaluate(() => window.begin()), 'running');
  await stop(page);
  assert.equal(server.summaries[0].probe.engine, 'js');
});

test('a block of one second reads as one second', async (t) => {
  const { page, server } = await open(t);
  const blockedMs = await page.evaluate(async () => {
    await window.begin();
    const from = performance.now();
    while (performance.now() < from + 1000);
    await new Promise((resolve) => setTimeout(resolve, 100));
    return performance.now() - from;
  });
  await stop(page);
  const max = Math.max(
    ...server.summaries.map((summary) => summary.slices[0].signals.lag?.max ?? 0),
  );
  assert.ok(max > 800 && max < blockedMs + 500, `${max} ms`);
});

test('leaving the page sends a string beacon, and the next launch repeats it with the same session and seq', async (t) => {
  const { page, server } = await open(t);
  await page.evaluate(() => window.begin());
  await page.reload();
  await until(() => server.summaries.length === 1);
  assert.match(server.requests[0].headers['content-type'], /^text\/plain/);
  await page.evaluate(() => window.begin());
  await until(() => server.summaries.length >= 2);
  assert.deepEqual({ ...server.summaries[1], sent: 0 }, { ...server.summaries[0], sent: 0 });
});

test('a beacon that is over the quota is not lost', async (t) => {
  const { page, server } = await open(t);
  await page.evaluate(async () => {
    const plugins = [...'abcde'].map((name) => ({ name, close: () => 'x'.repeat(15_000) }));
    await window.begin({
      plugins,
      sink: Loopscope.httpSink('/v1/summaries', { removesRepeats: false }),
    });
    window.probe.pause();
  });
  await until(() => server.summaries.length === 1);
  assert.ok(server.requests[0].body.length > 65_536);
});

test('a flush while offline is kept, and arrives when the connection is back', async (t) => {
  const { page, server, context } = await open(t);
  await page.evaluate(() => window.begin({ onError() {} }));
  await context.setOffline(true);
  await flush(page);
  assert.equal(server.summaries.length, 0);
  await context.setOffline(false);
  await until(() => server.summaries.some(({ seq }) => seq === 0));
});

test('a reset and a 429 from another origin are retried, after the time that Retry-After gives', async (t) => {
  const times = [];
  const reply = (request, response) => {
    times.push(Date.now());
    if (times.length === 1) response.destroy();
    else response.writeHead(times.length === 2 ? 429 : 204, { 'Retry-After': '5' }).end();
  };
  const collector = await startServer({ reply });
  t.after(collector.close);
  const { page } = await open(t);
  await page.evaluate(
    (url) => window.begin({ sink: Loopscope.httpSink(url), onError() {} }),
    `${collector.url}/v1/summaries`,
  );
  await flush(page);
  await until(() => collector.summaries.length > 0);
  assert.ok(times[2] - times[1] >= 4990);
  assert.ok(collector.requests.every(({ url }) => url === '/v1/summaries'));
});

test('a full localStorage costs no summary and none of the app’s data', async (t) => {
  const { page, server } = await open(t);
  const filled = await page.evaluate(() => {
    for (let size = 2 ** 22; size >= 1; size /= 2) {
      try {
        for (;;) localStorage.setItem(String(localStorage.length), 'x'.repeat(size));
      } catch {
        // Go on with smaller pieces.
      }
    }
    return localStorage.length;
  });
  await page.evaluate(() => window.begin());
  await stop(page);
  assert.deepEqual(
    [server.summaries.length, await page.evaluate(() => localStorage.length)],
    [1, filled],
  );
});

test('a page that crashed is reported by the next launch', async (t) => {
  const { page, server, context, newPage } = await open(t);
  await page.evaluate(() => window.begin());
  const session = await page.evaluate(() => window.probe.session);
  const next = await newPage();
  await until(() => next.evaluate(() => localStorage.length));
  const devtools = await context.newCDPSession(page);
  devtools.send('Page.crash').catch(() => {});
  await page.waitForEvent('crash');
  await next.evaluate(() => window.begin());
  await until(() =>
    server.summaries.some((summary) => summary.unclean && summary.session === session),
  );
});

test('a living page answers the liveness ping of a second page', async (t) => {
  const { page, newPage } = await open(t);
  await page.evaluate(() => window.begin({ flushIntervalMs: 2e9 }));
  // Ends the short first window, whose closing would also rewrite the marker.
  await flush(page);
  const key = `loopscope:1:m:${await page.evaluate(() => window.probe.session)}`;
  const second = await newPage();
  const read = () => second.evaluate((key) => localStorage.getItem(key), key);
  await until(read);
  const before = await read();
  await second.evaluate(() => window.begin());
  await until(async () => (await read()) !== before);
  assert.deepEqual({ ...JSON.parse(await read()), sent: 0 }, { ...JSON.parse(before), sent: 0 });
});

test('it changes no global and no prototype', async (t) => {
  const { page, server } = await open(t, '');
  await page.evaluate(() => {
    window.describeGlobals = () => {
      const properties = new Map();
      const add = (path, object) => {
        for (const key of Reflect.ownKeys(object)) {
          const { value, get } = Object.getOwnPropertyDescriptor(object, key);
          properties.set(`${path}.${String(key)}`, value ?? get);
        }
      };
      add('window', window);
      for (const [path, value] of [
        ...properties,
        ['document', document],
        ['navigator', navigator],
        ['performance', performance],
      ]) {
        if (Object(value) === value && value !== window) add(path, value);
        if (value?.prototype) add(`${path}.prototype`, value.prototype);
      }
      return properties;
    };
    window.probe = null;
    window.before = null;
    window.before = window.describeGlobals();
  });
  const changed = await page.evaluate(
    async (source) => {
      (0, eval)(source);
      await window.begin();
      await new Promise((resolve) => setTimeout(resolve, 500));
      await new Promise(window.probe.flush);
      return [...window.describeGlobals()]
        .filter(([path, value]) => !Object.is(window.before.get(path), value))
        .map(([path]) => path);
    },
    readFileSync(new URL('../../dist/loopscope.min.js', import.meta.url), 'utf8'),
  );
  assert.deepEqual(
    changed.filter((path) => !/^window\.(Loopscope|probe|before)\b/.test(path)),
    [],
  );
  assert.ok(changed.includes('window.Loopscope') && server.summaries.length > 0);
});

test('under Zone.js it leaves the app’s zone stable and runs no task in it', async (t) => {
  const zone = readFileSync(
    new URL('../../node_modules/zone.js/bundles/zone.umd.js', import.meta.url),
    'utf8',
  );
  const { page } = await open(t, `<script src="/zone.js"></script>${script()}`, {
    pages: { '/zone.js': zone },
  });
  await page.evaluate(() => {
    window.scheduled = [];
    const onScheduleTask = (delegate, current, target, task) => (
      window.scheduled.push(task.source),
      delegate.scheduleTask(target, task)
    );
    window.Zone.current.fork({ name: 'app', onScheduleTask }).run(() => {
      window.probe = Loopscope.start({
        app: { name: 'tv-app', version: '1' },
        sink() {},
        sampleIntervalMs: 10,
      });
      setTimeout(() => {}, 0);
    });
  });
  await until(() => page.evaluate(() => window.probe.snapshot()?.slices[0].signals.microtask));
  assert.deepEqual(await page.evaluate(() => window.scheduled), ['setTimeout']);
});
