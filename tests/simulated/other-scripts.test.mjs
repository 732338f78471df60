// The probe on a page with old libraries, or with a second copy of itself.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { Device, Page } from '../support/simulated-page.mjs';
import { assertValidSummary } from '../support/summary.mjs';

const script = (name) =>
  readFileSync(new URL(`../../dist/loopscope.${name}.min.js`, import.meta.url), 'utf8');

const POLLUTIONS = {
  'Array.prototype': `Array.prototype.toJSON = function () {
    return '[' + this.map(function (item) { return JSON.stringify(item); }).join(', ') + ']';
  }`,
  'Object.prototype': 'Object.prototype.toJSON = function () { return String(this); }',
};

for (const [where, pollution] of Object.entries(POLLUTIONS)) {
  function pollutedPage(device) {
    const page = new Page({ device });
    page.evaluate(pollution);
    return page;
  }

  test(`with a toJSON on ${where}, stored and sent summaries are valid`, async () => {
    const device = new Device();
    const first = pollutedPage(device);
    first.network = () => ({ status: 0 });
    const plugin = first.evaluate(`({
      name: 'list',
      close: function () { return { rows: [[1, 2], null], at: new Date(0) }; },
    })`);
    const { probe } = await first.run({ sink: first.httpSink(), plugins: [plugin] });
    probe.setContext({ screen: 'home' });
    await first.idle(5000);
    probe.flush();
    probe.setContext({ screen: 'player' });
    first.kill();

    const second = pollutedPage(device);
    const arrived = [];
    second.network = ({ summary }) => ({ status: arrived.push(summary) && 204 });
    await second.run({ sink: second.httpSink() });
    await second.idle(5000);
    second.setHidden(true);
    arrived.push(JSON.parse(second.beacons[0]));
    arrived.forEach(assertValidSummary);
    assert.deepEqual(
      arrived.map(({ slices }) => slices.at(-1).context),
      [{ screen: 'home' }, { screen: 'player' }, {}],
    );
    assert.deepEqual(arrived[0].plugins.list, {
      rows: [[1, 2], null],
      at: '1970-01-01T00:00:00.000Z',
    });
  });

  test(`with a toJSON on ${where}, the vendors get the same events`, async () => {
    async function bodies(page) {
      const { probe } = await page.run({ context: { screen: 'home' } });
      await page.idle(5000);
      const summary = page.evaluate('JSON').parse((fixed ??= JSON.stringify(probe.snapshot())));
      page.evaluate(script('datadog') + script('mixpanel'));
      const { datadogSink, mixpanelSink } = page.window.Loopscope;
      datadogSink({ clientToken: 't', proxy: '/datadog' }).beacon(summary);
      mixpanelSink({ token: 't', host: '/mixpanel' }).beacon(summary);
      return page.beacons;
    }
    let fixed;
    const clean = await bodies(new Page());
    assert.equal(clean.length, 2);
    assert.deepEqual(await bodies(pollutedPage()), clean);
  });
}

test('a second probe of one app is warned of, also when another copy starts it', async () => {
  const page = new Page();
  const first = await page.run();
  await page.run({ app: { name: 'other-app', version: '1' } });
  assert.deepEqual(page.consoleWarnings, []);
  page.evaluate(script('es5'));
  const second = await page.run();
  assert.equal(page.consoleWarnings.length, 1);
  assert.match(page.consoleWarnings[0], /tv-app already has a probe.*stop\(\)/);
  await page.idle(5000);
  assert.deepEqual(
    [first.probe.status(), second.probe.status(), second.errors, second.summaries],
    ['running', 'running', [], []],
  );
});

test('a probe that has stopped or failed causes no warning, and leaves no trace', async () => {
  const page = new Page({ script: 'loopscope.wasm.min.js', globals: { WebAssembly: undefined } });
  const { probe } = page.start();
  // This holds the stop up until loading ends.
  probe.flush();
  probe.stop();
  assert.equal((await page.run()).probe.status(), 'failed');
  await page.run();
  assert.deepEqual([page.consoleWarnings, page.listeners], [[], []]);
});
