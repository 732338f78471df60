// What a plugin can ask of its probe.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Page, plain } from '../support/simulated-page.mjs';

function spy(hooks = {}) {
  const plugin = { name: 'spy', calls: [] };
  for (const hook of ['attach', 'start', 'context', 'hide', 'stop', 'detach']) {
    plugin[hook] = (argument) => {
      if (hook === 'attach') plugin.host = argument;
      plugin.calls.push(hook);
      hooks[hook]?.(plugin.host);
    };
  }
  return plugin;
}

test('attach comes first and detach last, once each, however the session goes', async () => {
  for (const [options, end, between] of [
    [{}, () => {}, ['start', 'stop']],
    [{}, (page) => page.setHidden(true), ['start', 'hide']],
    [{ consent: false }, () => {}, []],
    [{ sampleRate: 0 }, () => {}, []],
  ]) {
    const page = new Page();
    const plugin = spy();
    const { probe } = page.start({ ...options, plugins: [plugin] });
    assert.equal(plugin.calls[0], 'attach');
    await page.idle(1000);
    end(page);
    probe.stop();
    probe.stop();
    assert.deepEqual(plugin.calls, ['attach', ...between, 'detach']);
  }
});

test('a probe whose engine does not load detaches its plugins', async () => {
  const page = new Page({ script: 'loopscope.wasm.min.js', globals: { WebAssembly: undefined } });
  const plugin = spy();
  const { probe } = await page.run({ plugins: [plugin] });
  probe.stop();
  assert.deepEqual([plugin.calls, plugin.host.status()], [['attach', 'detach'], 'failed']);
});

test("the app's labels win, and the plugin's show again when the app removes its own", async () => {
  const page = new Page();
  const plugin = spy({ attach: (host) => host.setContext({ screen: 'auto', activity: 'idle' }) });
  const { probe, summaries } = await page.run({ plugins: [plugin], context: { screen: 'own' } });
  await page.idle(1000);
  plugin.host.setContext({ screen: 'next', activity: null });
  assert.deepEqual(plain(plugin.host.context()), { screen: 'own' });
  await page.idle(1000);
  probe.setContext({ screen: null });
  await page.idle(1000);
  probe.stop();
  assert.deepEqual(
    summaries[0].slices.map(({ context, activeMs }) => [context, activeMs]),
    [
      [{ activity: 'idle', screen: 'own' }, 1000],
      [{ screen: 'own' }, 1000],
      [{ screen: 'next' }, 1000],
    ],
  );
});

test('labels that are set in the start hook are on the first samples', async () => {
  const page = new Page();
  const plugin = spy({ start: (host) => host.setContext({ screen: 'home' }) });
  const { probe, summaries } = await page.run({ plugins: [plugin] });
  await page.idle(5000);
  plugin.host.setContext({ screen: 'home' });
  probe.stop();
  assert.deepEqual(
    summaries[0].slices.map(({ context }) => context),
    [{ screen: 'home' }],
  );
  assert.equal(plugin.calls.filter((hook) => hook === 'context').length, 1);
});

test("plugins have 12 labels beside the app's 24, and wrong changes are reported", async () => {
  const labels = (prefix, length) =>
    Object.fromEntries(Array.from({ length }, (_, index) => [prefix + index, 'x']));
  const plugin = spy();
  const { errors } = await new Page().run({ plugins: [plugin], context: labels('app', 24) });
  plugin.host.setContext(labels('plugin', 12));
  assert.deepEqual(errors, []);
  plugin.host.setContext({ oneMore: 'x' });
  plugin.host.setContext('home');
  assert.deepEqual(
    [errors.map(({ option }) => option), Object.keys(plugin.host.context()).length],
    [['context', 'context'], 36],
  );
});

test('a plugin that answers each context with another is cut off', async () => {
  let count = 0;
  const plugin = spy({ context: (host) => host.setContext({ count: count++ }) });
  const { probe } = await new Page().run({ plugins: [plugin] });
  probe.setContext({ screen: 'home' });
  assert.deepEqual([count, probe.status()], [3, 'running']);
});

test('the host tells the status, the open window and how delivery is going', async () => {
  const page = new Page();
  let status = 503;
  page.network = () => ({ status });
  const plugin = spy();
  const { probe } = await page.run({ plugins: [plugin], sink: page.httpSink({ id: 'http' }) });
  const { host } = plugin;
  const delivery = () => plain(host.delivery());
  probe.flush();
  await page.idle(100);
  assert.deepEqual([host.status(), host.tier(), host.snapshot().seq], ['running', 'high', 1]);
  assert.deepEqual(delivery(), [
    { id: 'http', waiting: 1, delivered: 0, lost: 0, error: 'HTTP 503' },
  ]);
  status = 400;
  await page.idle(3000);
  status = 204;
  probe.flush();
  await page.idle(100);
  assert.deepEqual(delivery(), [{ id: 'http', waiting: 0, delivered: 1, lost: 1 }]);
  probe.setConsent(false);
  assert.deepEqual([host.status(), host.snapshot(), delivery()], ['no-consent', null, []]);
});
