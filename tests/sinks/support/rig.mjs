// A page with the built scripts and a vendor's SDK, whose only reachable server plays all three
// vendors.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../../support/chromium.mjs';
import { startServer } from '../../support/server.mjs';
import { readDatadog, readMixpanel } from './intakes.mjs';

const SDKS = {
  logs: '@datadog/browser-logs/bundle/datadog-logs.js',
  rum: '@datadog/browser-rum/bundle/datadog-rum.js',
  mixpanel: 'mixpanel-browser/dist/mixpanel.umd.js',
  mux: 'mux-embed/dist/mux.js',
};
const PATIENCE_MS = 30_000;

const PAGE = `<!doctype html><meta charset="utf-8"><video></video>
${['', '.datadog', '.mixpanel', '.mux'].map((name) => `<script src="/dist/loopscope${name}.min.js"></script>`).join('')}
<script>
  var errors = [];
  function attempt(sink, summary) {
    return Promise.resolve().then(() => sink.send(summary)).then(
      () => 'delivered',
      (error) => ({ message: error.message, retryable: error.retryable, retryAfterMs: error.retryAfterMs }));
  }
  function startProbe(sink, options) {
    window.probe = Loopscope.start({
      app: { name: 'tv-app', version: '2.4.0' }, context: { screen: 'home' }, sampleIntervalMs: 10, sink,
      onError: (error) => errors.push(error.message), ...options });
    return new Promise((resolve) => probe.ready(resolve));
  }
  async function sample() {
    const count = () => probe.snapshot().slices[0]?.signals.lag?.count ?? 0;
    do await new Promise((resolve) => setTimeout(resolve, 20)); while (count() < 3);
  }
  function block(ms) { for (const end = performance.now() + ms; performance.now() < end; ); }
</script>`;

/** A proxy that forwards nothing and notes what was asked of it. */
async function startWall() {
  const stopped = [];
  const server = createServer((request, response) => {
    stopped.push(request.url);
    response.writeHead(403).end();
  });
  server.on('connect', (request, socket) => {
    stopped.push(request.url);
    socket.destroy();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, stopped, close };
}

export async function until(isDone) {
  for (const end = Date.now() + PATIENCE_MS; !(await isDone()); await sleep(25)) {
    assert.ok(Date.now() < end, `gave up waiting for ${isDone}`);
  }
}

/**
 * Returns `open(t)`. A test fails if its page throws, breaks a vendor's limit or asks for any other
 * server.
 */
export function useRig() {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser.close());

  return async function open(t) {
    /** Each of `replies` answers one request, in place of the vendor's usual answer. */
    const rig = { logs: [], actions: [], events: [], muxEvents: [], replies: [] };
    const faults = [];

    function receive(request, body) {
      const outer = new URL(request.url, rig.url);
      const url = new URL(outer.searchParams.get('ddforward') ?? outer, rig.url);
      if (url.pathname === '/api/v2/logs') {
        rig.logs.push(...readDatadog(url, body).filter((log) => log.loopscope));
        return { status: 202, body: '{}' };
      }
      if (url.pathname === '/api/v2/rum') {
        rig.actions.push(
          ...body
            .split('\n')
            .map((line) => JSON.parse(line))
            .filter(({ type }) => type === 'action'),
        );
        return { status: 202, body: '{}' };
      }
      if (url.pathname.startsWith('/track')) {
        rig.events.push(...readMixpanel(body));
        return {
          status: 200,
          body: url.searchParams.has('verbose') ? '{"status":1,"error":null}' : '1',
        };
      }
      rig.muxEvents.push(...JSON.parse(body).events);
      return { status: 200 };
    }

    function reply(request, response, body) {
      let answer = { status: 400 };
      try {
        answer = { ...receive(request, body), ...rig.replies.shift() };
      } catch (error) {
        faults.push(error.message);
      }
      response.writeHead(answer.status, answer.headers).end(answer.body);
    }

    const server = await startServer({ pages: { '/': PAGE }, reply });
    const wall = await startWall();
    const { port } = new URL(server.url);
    const bypass = `<-loopback>,127.0.0.1:${port},localhost:${port}`;
    const context = await browser.newContext({
      proxy: { server: wall.url, bypass },
      // Mixpanel's SDK ignores agents that look like robots.
      userAgent:
        'Mozilla/5.0 (SMART-TV; LINUX; Tizen 9.0) AppleWebKit/537.36 120.0.6099.5/9.0 TV Safari/537.36',
    });
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    t.after(async () => {
      await context.close();
      await server.close();
      wall.close();
      assert.deepEqual([...faults, ...wall.stopped], []);
    });
    await page.goto(server.url);
    const load = (name) =>
      page.addScriptTag({
        content: readFileSync(
          new URL(`../../../node_modules/${SDKS[name]}`, import.meta.url),
          'utf8',
        ),
      });
    let folder;
    t.after(() => folder && rmSync(folder, { recursive: true }));
    /** Opens the page as a packaged app is opened, where there are no cookies. */
    function openAsFile() {
      folder ??= mkdtempSync(join(tmpdir(), 'loopscope-app-'));
      const dist = new URL('../../../dist/', import.meta.url);
      writeFileSync(join(folder, 'index.html'), PAGE.replaceAll('"/dist/', `"${dist}`));
      return page.goto(pathToFileURL(join(folder, 'index.html')).href);
    }
    return Object.assign(rig, {
      openAsFile,
      page,
      load,
      url: server.url,
      requests: server.requests,
      stopped: wall.stopped,
    });
  };
}
