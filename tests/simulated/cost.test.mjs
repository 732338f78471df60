// The costs that do not depend on the speed of the machine. `npm run bench` measures the others.
import assert from 'node:assert/strict';
import test from 'node:test';
import { beginFloor } from '../../bench/device/in-page/floor.mjs';
import { beginLoopscope } from '../../bench/device/in-page/loopscope.mjs';
import { Device, Page, seededRandom } from '../support/simulated-page.mjs';

const HOUR_MS = 3_600_000;
const UPLOAD_BUDGET_BYTES = 36_000;
const UPLOAD_BUDGET_REQUESTS = 13;
/** On a clock that stands still during a task, the probe would give `cpu` up. */
const CLOCK_READ_MS = 0.005;
const USER_AGENT =
  'Mozilla/5.0 (SMART-TV; LINUX; Tizen 5.5) AppleWebKit/537.36 (KHTML, like Gecko) 69.0.3497.106.1/5.5 TV Safari/537.36';

/**
 * The first hour of a TV whose every callback is up to 8 ms late, with a key press and some work
 * every 5 s.
 */
async function uploadsOfAnHour(seed, screens) {
  const random = seededRandom(seed);
  const page = new Page({ seed, clockReadMs: CLOCK_READ_MS });
  const { device, window } = page;
  const queue = device.queue.bind(device);
  device.queue = (owner, kind, delayMs, callback) =>
    queue(owner, kind, delayMs + 8 * random() ** 3, callback);
  window.navigator.userAgent = USER_AGENT;
  const sizes = [];
  page.network = ({ summary }) => (sizes.push(JSON.stringify(summary).length), { status: 204 });
  const { probe } = await page.run({
    sink: page.httpSink(),
    context: { screen: screens[0] },
    device: {
      platform: 'tizen',
      brand: 'Samsung',
      model: 'UN55TU8000',
      chipset: '20_NIKEL',
      firmware: '1402.5',
    },
  });
  while (device.now < HOUR_MS) {
    probe.setContext({ screen: screens[Math.floor(device.now / 75_000) % screens.length] });
    page.emit('keydown', { timeStamp: device.now });
    page.block(400 * random() ** 3);
    await page.idle(Math.min(5000, HOUR_MS - device.now));
  }
  return { requests: sizes.length, bytes: sizes.reduce((sum, size) => sum + size) };
}

test('an hour of one screen stays within the upload budget', async (t) => {
  for (const seed of [1, 2, 3]) {
    const { requests, bytes } = await uploadsOfAnHour(seed, ['home']);
    t.diagnostic(`${bytes} bytes in ${requests} requests`);
    assert.ok(bytes <= UPLOAD_BUDGET_BYTES, `${bytes} bytes`);
    assert.ok(requests <= UPLOAD_BUDGET_REQUESTS, `${requests} requests`);
  }
});

test('four screens in each window take no more requests', async (t) => {
  const { requests, bytes } = await uploadsOfAnHour(1, ['home', 'search', 'details', 'player']);
  t.diagnostic(`${bytes} bytes in ${requests} requests`);
  assert.ok(requests <= UPLOAD_BUDGET_REQUESTS, `${requests} requests`);
});

test('the default script never runs the engine that it does not use', async () => {
  /**
   * The translation keeps its memory in an `ArrayBuffer`, and the binary is unpacked into a
   * `Uint8Array` of thousands of bytes.
   */
  async function watch(globals) {
    const page = new Page({ script: 'loopscope.min.js', globals });
    page.evaluate(`var made = { buffers: 0, unpacked: 0 };
      ArrayBuffer = new Proxy(ArrayBuffer, { construct: (type, args) => (made.buffers++, new type(...args)) });
      Uint8Array = new Proxy(Uint8Array, {
        construct: (type, args) => ((made.unpacked += args[0] > 1000), new type(...args)),
      });`);
    const { probe, summaries } = await page.run();
    await page.idle(60_000);
    probe.stop();
    const { buffers, unpacked } = page.window.made;
    return {
      engine: summaries[0].probe.engine,
      ranTranslation: buffers > 0,
      unpackedBinary: unpacked > 0,
    };
  }
  assert.deepEqual(await watch({}), {
    engine: 'wasm',
    ranTranslation: false,
    unpackedBinary: true,
  });
  assert.deepEqual(await watch({ WebAssembly: undefined }), {
    engine: 'js',
    ranTranslation: true,
    unpackedBinary: false,
  });
});

test("the benchmark's floor runs as many timers, messages and frames as the probe", async () => {
  async function countCallbacks(begin) {
    const page = new Page({ clockReadMs: CLOCK_READ_MS });
    const counts = { timer: 0, message: 0, frame: 0, request: 0 };
    const queue = page.device.queue.bind(page.device);
    page.device.queue = (owner, kind, delayMs, callback) =>
      queue(owner, kind, delayMs, () => (counts[kind]++, callback()));
    page.evaluate(`(${begin})({ url: '/', isEven: true })`);
    await page.idle(HOUR_MS);
    return counts;
  }
  const [floor, probe] = [await countCallbacks(beginFloor), await countCallbacks(beginLoopscope)];
  for (const kind of ['timer', 'message', 'frame']) {
    assert.ok(
      Math.abs(floor[kind] / probe[kind] - 1) < 0.01,
      `${kind}: ${floor[kind]} against ${probe[kind]}`,
    );
  }
});

test('`start` leaves storage to a later task, unless the app asks what only storage can tell', async () => {
  const device = new Device();
  const first = new Page({ device });
  first.network = () => ({ status: 200, body: '{"control":{"enabled":false}}' });
  (await first.run({ sink: first.httpSink() })).probe.stop();
  await device.idle(1000);
  device.items.set(
    'loopscope:1:t:tv-app',
    JSON.stringify(['low', first.evaluate('Date.now()'), '1.0.0']),
  );

  function launch() {
    const page = new Page({ device, script: 'loopscope.wasm.min.js' });
    const { localStorage } = page.window;
    let uses = 0;
    Object.defineProperty(page.window, 'localStorage', { get: () => (uses++, localStorage) });
    const { probe } = page.start();
    probe.setContext({ screen: 'home' });
    assert.equal(uses, 0);
    return { page, probe };
  }
  assert.equal(launch().probe.status(), 'sampled-out');
  assert.equal(launch().probe.tier(), 'low');

  const { page, probe } = launch();
  const heard = [];
  probe.ready((status) => heard.push(status));
  await page.idle(1000);
  assert.deepEqual(
    { heard, engines: page.memories.length },
    { heard: ['sampled-out'], engines: 0 },
  );
});

test('a session that is stopped between any two tasks of its start-up leaves nothing behind', async () => {
  let tasks = 0;
  for (let status = 'loading'; status === 'loading'; tasks++) {
    const page = new Page();
    const { probe, errors } = page.start();
    for (let task = 0; task < tasks; task++) {
      const [[id, { callback }]] = page.device.tasksOf(page);
      page.device.cancel(id);
      callback();
    }
    status = probe.status();
    probe.stop();
    assert.deepEqual([page.pending, page.listeners, page.device.records, errors], [[], [], [], []]);
  }
  assert.ok(tasks > 4, `${tasks} tasks`);
});

test('a window that has run its time is sent from a later task, or by whatever comes first', async () => {
  /** Calls `interrupt` straight after the task in which the first window closes. */
  async function closeThen(interrupt) {
    const page = new Page();
    const queue = page.device.queue.bind(page.device);
    let sentInThatTask;
    page.device.queue = (owner, kind, delayMs, callback) =>
      queue(owner, kind, delayMs, () => {
        callback();
        if (sentInThatTask !== undefined || !probe.snapshot()?.seq) return;
        sentInThatTask = summaries.length;
        interrupt(probe, page);
      });
    const { probe, summaries } = page.start();
    await page.idle(31_000);
    assert.equal(sentInThatTask, 0);
    return {
      seqs: summaries.map(({ seq }) => seq),
      stored: page.device.records.length,
      isIdle: !page.pending.length,
    };
  }
  assert.deepEqual(await closeThen(() => {}), { seqs: [0], stored: 1, isIdle: false });
  assert.deepEqual(await closeThen((probe) => probe.flush()), {
    seqs: [0, 1],
    stored: 1,
    isIdle: false,
  });
  assert.deepEqual(await closeThen((probe) => probe.stop()), {
    seqs: [0, 1],
    stored: 0,
    isIdle: true,
  });
  assert.deepEqual(await closeThen((_, page) => page.setHidden(true)), {
    seqs: [0, 1],
    stored: 0,
    isIdle: true,
  });
  assert.deepEqual(await closeThen((probe) => probe.setConsent(false)), {
    seqs: [],
    stored: 0,
    isIdle: true,
  });
  const changeMind = (probe) => [false, true].forEach((consent) => probe.setConsent(consent));
  assert.deepEqual((await closeThen(changeMind)).seqs.includes(0), false);
});
