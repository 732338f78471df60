// What a launch does with the records of earlier pages, and of pages that are still open.
import assert from 'node:assert/strict';
import test from 'node:test';
import { entries, HOUR_MS, launch, offline } from '../support/sending-page.mjs';
import { Device } from '../support/simulated-page.mjs';
import { assertValidSummary } from '../support/summary.mjs';

test('after a power cut the backlog arrives, and the dead session is reported once as an unclean exit', async () => {
  const device = new Device();
  const first = await launch({ device, reply: offline });
  first.probe.flush();
  first.probe.setDevice({ model: 'late' });
  first.page.kill();
  const second = await launch({ device, app: { name: 'tv-app', version: '2.0.0' } });
  await second.page.idle(5000);
  const summaries = second.requests.map(({ summary }) => summary);
  summaries.forEach(assertValidSummary);
  assert.deepEqual(
    summaries.map(({ session, seq, unclean, app }) => [session, seq, unclean, app.version]),
    [
      [first.probe.session, 0, undefined, '1.0.0'],
      [first.probe.session, 1, true, '1.0.0'],
    ],
  );
  assert.equal(summaries[1].device.model, 'late');
  second.probe.stop();
  await second.page.idle(1000);
  assert.equal(device.records.length, 0);
});

test('an app that always dies in its first second is still reported', async () => {
  const device = new Device();
  let reported = 0;
  for (let launches = 0; launches < 30; launches++) {
    const { page, requests } = await launch({ device });
    await page.idle(1000);
    page.kill();
    reported += requests.filter(({ summary }) => summary.unclean).length;
  }
  assert.ok(
    reported >= 22 && device.items.size <= 10,
    `${reported} reported, ${device.items.size} stored`,
  );
});

test('a second page of the origin neither takes a living page for dead nor touches its entries', async () => {
  const device = new Device();
  const first = await launch({ device, reply: offline });
  first.probe.flush();
  await device.idle(100);
  const second = await launch({ device });
  second.probe.flush();
  await device.idle(10_000);
  assert.deepEqual(
    second.requests.map(({ summary }) => summary.session),
    [second.probe.session],
  );
  assert.deepEqual(
    entries(device).map((key) => key.split(':')[3]),
    [first.probe.session],
  );
});

test('a page that was taken for dead does not reuse the seq of that report', async () => {
  const device = new Device();
  const first = await launch({ device });
  first.page.listeners = [];
  const second = await launch({ device });
  await device.idle(5000);
  first.probe.flush();
  assert.deepEqual(
    [second.requests[0].summary.unclean, second.seqs(), first.seqs()],
    [true, [0], [1]],
  );
});

test('records of another app are left for a week, and damaged ones are counted as lost', async () => {
  const device = new Device();
  const other = await launch({
    device,
    app: { name: 'other', version: '1' },
    sink: () => assert.fail(),
  });
  other.probe.stop();
  device.items.set('loopscope:1:s:0123456789abcdef:0:x', '{"v":1,"sess');
  device.items.set('theme', 'dark');
  const lost = [];
  for (const days of [1, 7]) {
    device.block(days * 24 * HOUR_MS);
    const { page, probe, requests } = await launch({ device });
    probe.stop();
    await page.idle(1000);
    lost.push([requests.length, requests[0].summary.dropped.summaries, device.records.length]);
  }
  assert.deepEqual(lost, [
    [1, 1, 2],
    [1, 1, 1],
  ]);
});
