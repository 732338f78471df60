// The hangs plugin among a real browser's globals, and in a renderer that is really stopped.
import assert from 'node:assert/strict';
import { after, before, it } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { launchChromium } from '../support/chromium.mjs';
import { blamedName, stacksOf } from '../support/hangs.mjs';
import { startServer } from '../support/server.mjs';

const PAGE =
  '<script src="/dist/loopscope.min.js"></script><script src="/dist/loopscope.hangs.min.js"></script>';
// No one of the ten steps has a fifth of the stall, so the blame goes to what called them.
const STEPS = Array.from({ length: 10 }, (_, index) => `step${index}`);
const BUSY = 'for (var end = Date.now() + 60; Date.now() < end; );';
const APP = `${STEPS.map((step) => `function ${step}() { ${BUSY} }`).join('\n')}
  function draw() { for (var step of [${STEPS}]) Loopscope.span('step', step); }`;
const PROFILED_PAGE = {
  body: `${PAGE}<script src="/app.js"></script>`,
  headers: { 'Document-Policy': 'js-profiling' },
};
let browser, server;
before(
  async () =>
    ([browser, server] = await Promise.all([
      launchChromium(),
      startServer({ pages: { '/': PAGE, '/profiled': PROFILED_PAGE, '/app.js': APP } }),
    ])),
);
after(() => Promise.all([browser.close(), server.close()]));

/** A page with `begin()`, which starts a probe whose summaries go to `summaries`. */
async function open(t, options, path = '/') {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(server.url + path);
  await page.evaluate((options) => {
    window.summaries = [];
    window.begin = () => {
      const [app, sink] = [
        { name: 'tv', version: '1' },
        (summary) => void window.summaries.push(summary),
      ];
      window.probe = Loopscope.start({
        app,
        sink,
        sampleIntervalMs: 20,
        plugins: [Loopscope.hangs(options)],
      });
      return new Promise((resolve) => window.probe.ready(resolve));
    };
  }, options);
  return page;
}

/** Runs in the page, and returns what an app could notice. */
async function exercise() {
  const log = (window.log = []);
  const target = document.createElement('div');
  const fire = () => target.dispatchEvent(new Event('x'));
  const listener = (name) =>
    function (event) {
      log.push([name, this === target, event.type]);
    };
  const [early, twice, once, aborted, late] = ['early', 'twice', 'once', 'aborted', 'late'].map(
    listener,
  );
  const controller = new AbortController();
  window.onerror = (message) => log.push(message) > 0;
  target.addEventListener('x', early);
  await window.begin();
  for (const each of [early, twice, twice, late, null]) target.addEventListener('x', each);
  target.addEventListener('x', twice, true);
  target.addEventListener('x', once, { once: true });
  target.addEventListener('x', aborted, { signal: controller.signal });
  const object = { handleEvent: () => log.push('replaced') };
  target.addEventListener('x', object);
  object.handleEvent = () => JSON.parse('thrown');
  fire();
  controller.abort();
  target.removeEventListener('x', twice, { capture: true });
  fire();
  setTimeout('log.push("string")');
  clearTimeout(setTimeout(() => log.push('cleared')));
  setTimeout(
    function (...args) {
      log.push([this === window, args]);
    },
    0,
    1,
    2,
  );
  await new Promise((resolve) => setTimeout(resolve, 20));
  log.push(typeof (await new Promise((resolve) => requestAnimationFrame(resolve))));
  const inner = window.setTimeout;
  const outer = (window.setTimeout = (...args) => inner(...args));
  window.probe.stop();
  target.removeEventListener('x', late);
  fire();
  await new Promise((resolve) => setTimeout(resolve));
  return [
    log,
    window.setTimeout === outer,
    [setInterval, requestAnimationFrame, target.addEventListener].map(String),
  ];
}

it('changes nothing that an app can see of its timers and listeners, during or after', async (t) => {
  const plain = await (await open(t, {})).evaluate(exercise);
  assert.deepEqual(await (await open(t, { callbacks: true })).evaluate(exercise), plain);
});

it(
  'tells a stopped renderer from a blocked main thread',
  { skip: process.platform === 'win32' },
  async (t) => {
    const page = await open(t, { heartbeat: true });
    const started = page.waitForEvent('worker');
    await page.evaluate(() => window.begin());
    await (await started).evaluate(() => new Promise((resolve) => setTimeout(resolve, 500)));
    async function flush() {
      await pause(2500);
      const summaries = await page.evaluate(
        () => new Promise((done) => window.probe.flush(() => done(window.summaries.splice(0)))),
      );
      const lags = summaries.flatMap(({ slices }) =>
        slices.map(({ signals }) => signals.lag?.max ?? 0),
      );
      const stacks = summaries.flatMap(({ plugins }) => plugins.hangs.stacks);
      return [Math.max(...lags), Math.max(0, ...stacks.map((stack) => stack.longestMs))].map(
        (ms) => ms > 2000,
      );
    }

    const { processInfo } = await (
      await browser.newBrowserCDPSession()
    ).send('SystemInfo.getProcessInfo');
    const renderers = processInfo.filter(({ type }) => type === 'renderer');
    try {
      for (const { id } of renderers) process.kill(id, 'SIGSTOP');
      await pause(3000);
    } finally {
      for (const { id } of renderers) process.kill(id, 'SIGCONT');
    }
    assert.deepEqual(await flush(), [false, false]);

    await page.evaluate(() =>
      Loopscope.span('busy', () => {
        for (const end = Date.now() + 3000; Date.now() < end;);
      }),
    );
    assert.deepEqual(await flush(), [true, true]);
  },
);

for (const hasWeakRef of [true, false]) {
  it(`leaves no listener after a stop while paused, ${hasWeakRef ? 'with' : 'without'} WeakRef`, async (t) => {
    const page = await open(t, { callbacks: true });
    await page.evaluate(async (hasWeakRef) => {
      if (!hasWeakRef) delete window.WeakRef;
      await window.begin();
      const element = document.createElement('div');
      window.target = hasWeakRef ? element : document.body.appendChild(element);
      const silence = (event) => event.stopImmediatePropagation();
      window.target.addEventListener('kept', () => {});
      window.target.addEventListener('once', silence, { once: true });
      window.target.addEventListener('removed', silence);
      for (const type of ['once', 'removed']) window.target.dispatchEvent(new Event(type));
      window.probe.pause();
      window.target.removeEventListener('removed', silence);
    }, hasWeakRef);
    const session = await page.context().newCDPSession(page);
    async function listenerTypes() {
      const { result } = await session.send('Runtime.evaluate', { expression: 'target' });
      const { objectId } = result;
      const { listeners } = await session.send('DOMDebugger.getEventListeners', { objectId });
      return listeners.map(({ type }) => type);
    }
    const whilePaused = await listenerTypes();
    assert.ok(whilePaused.length >= 3 && !whilePaused.includes('removed'), String(whilePaused));
    await page.evaluate(() => window.probe.stop());
    assert.deepEqual(await listenerTypes(), ['kept']);
  });
}

it("blames neither span nor a timer's wrapper in a profile", async (t) => {
  const page = await open(t, { callbacks: true }, '/profiled');
  const summaries = await page.evaluate(async () => {
    await window.begin();
    setTimeout(window.draw, 100);
    await new Promise((resolve) => setTimeout(resolve, 200));
    await new Promise((resolve) => setTimeout(resolve, 3000));
    return new Promise((done) => window.probe.stop(() => done(window.summaries)));
  });
  const stacks = stacksOf(summaries).filter(({ source }) => source === 'profile');
  const inSteps = stacks.filter(({ frames }) => frames.some(({ name }) => STEPS.includes(name)));
  assert.ok(inSteps.length > 0, JSON.stringify(stacksOf(summaries)));
  for (const stack of inSteps) {
    assert.match(blamedName(stack), /^(draw|step\d)$/);
    assert.ok(!stack.frames.some(({ url }) => /loopscope/.test(url)), JSON.stringify(stack));
  }
});
