import assert from 'node:assert/strict';
import test from 'node:test';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Device, Page, seededRandom } from '../support/simulated-page.mjs';

const HOUR_MS = 3_600_000;

test('1,000 summaries all arrive through 500s, 429s, resets, hangs, offline spells, reloads and power cuts', async (t) => {
  const random = seededRandom(2015);
  const device = new Device();
  const made = new Map();
  const arrived = new Map();
  const faults = {};
  let offlineUntil = 0;
  let repeats = 0;

  const identify = ({ session, seq }) => `${session}:${seq}`;
  const content = (summary) => JSON.stringify({ ...summary, sent: 0 });
  const tally = (fault, reply) => ((faults[fault] = (faults[fault] ?? 0) + 1), reply);
  function store(summary) {
    if (arrived.has(identify(summary))) repeats++;
    assert.equal(
      content(summary),
      arrived.get(identify(summary)) ?? content(summary),
      'a repeat is the same summary',
    );
    arrived.set(identify(summary), content(summary));
  }
  function network({ summary }) {
    const draw = random();
    if (device.now < offlineUntil) return tally('offline', { status: 0 });
    if (draw < 0.1) return tally('500', { status: 500 });
    if (draw < 0.2) return tally('429', { status: 429, headers: { 'Retry-After': '30' } });
    // A reset or a hang may come before or after the collector has stored the summary.
    if (draw > 0.4 || random() < 0.5) store(summary);
    if (draw < 0.3) return tally('reset', { status: 0 });
    if (draw < 0.4) return tally('hang', { status: 204, afterMs: Infinity });
    return { status: 204, afterMs: random() * 2000 };
  }
  async function launch() {
    const page = new Page({ device, seed: made.size });
    page.network = network;
    const witness = {
      id: 'witness',
      send: (summary) => void made.set(identify(summary), content(summary)),
    };
    return {
      page,
      ...(await page.run({ sink: [page.httpSink(), witness], flushIntervalMs: 30_000 })),
    };
  }

  let current = await launch();
  while (made.size < 1000) {
    await device.idle(random() * 60_000);
    const draw = random();
    if (draw < 0.03) offlineUntil = device.now + random() * 600_000;
    if (draw > 0.85) {
      tally(draw > 0.95 ? 'power cut' : 'reload');
      current.page[draw > 0.95 ? 'kill' : 'unload']();
      for (const body of current.page.beacons) if (random() < 0.5) store(JSON.parse(body));
      current = await launch();
    }
  }
  await device.idle(5000);
  current.probe.configure({ sampleRate: 0 });
  await device.idle(2 * HOUR_MS);

  t.diagnostic(`${made.size} summaries, ${repeats} repeats, faults ${JSON.stringify(faults)}`);
  assert.deepEqual(arrived, made);
  assert.equal(Object.keys(faults).length, 7);
  assert.ok(repeats > 0);
  assert.deepEqual(device.records, []);
});

for (const [uplink, status] of [
  ['working', 204],
  ['dead', 0],
]) {
  test(`memory stays flat through 24 hours of constant context changes on a ${uplink} uplink`, async (t) => {
    setFlagsFromString('--expose-gc');
    const collectGarbage = runInNewContext('gc');
    const page = new Page({ script: 'loopscope.wasm.min.js' });
    page.network = () => ({ status });
    const { probe } = await page.run({ sink: page.httpSink() });
    const readings = [];
    let changes = 0;
    for (let hour = 0; hour < 24; hour++) {
      for (let step = 0; step < 1800; step++) {
        probe.setContext({ screen: `title-${changes++}` });
        page.block(step % 50 ? 0 : 400);
        await page.idle(step % 50 ? 2000 : 1600);
      }
      collectGarbage();
      readings.push({
        heap: process.memoryUsage().heapUsed,
        linear: page.memories[0].buffer.byteLength,
        stored: page.device.storedChars,
      });
    }
    const [early, late] = [readings[5], readings[23]];
    t.diagnostic(`hour 6: ${JSON.stringify(early)}; hour 24: ${JSON.stringify(late)}`);
    assert.equal(late.linear, early.linear);
    assert.ok(late.stored < 270_000);
    // Keeping as little as each context's text would add 1.3 MB.
    assert.ok(late.heap - early.heap < 600_000, `the heap grew by ${late.heap - early.heap} bytes`);
  });
}
