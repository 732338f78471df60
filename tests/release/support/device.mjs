// What apps do with the built scripts under `root`, on that checkout's simulated page.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { fieldsOf } from './fixtures.mjs';

const HOUR_MS = 3_600_000;

export const loadSimulator = (root) =>
  import(pathToFileURL(join(root, 'tests/support/simulated-page.mjs')));

/** The same app launches before and after the upgrade, with one sink of each kind. */
export function launch(page, functionSink) {
  const sink = [page.httpSink(), functionSink];
  return page.start({ sink, sampleIntervalMs: 50, device: { model: 'Model A', firmware: '4.2' } });
}

/** Launches the app an hour after it left `storage` behind, and notes what became of that. */
export async function relaunch(root, { nowMs, items, session }) {
  const { Device, Page, plain } = await loadSimulator(root);
  const device = Object.assign(new Device(), { now: nowMs + HOUR_MS });
  device.items = new Map(Object.entries(items));
  const page = new Page({ device, seed: 2 });
  const received = { http: [], function: [] };
  page.network = ({ summary }) => {
    received.http.push(summary);
    return { status: 204 };
  };
  const { probe, errors } = launch(page, (summary) => void received.function.push(plain(summary)));
  const tier = probe.tier();
  await page.idle(10_000);
  const { sampleIntervalMs } = probe.snapshot().probe;
  probe.stop();
  await page.idle(1000);

  function describe(summaries) {
    const backlog = summaries.filter((summary) => summary.session === session);
    const lost = summaries.reduce((sum, { dropped }) => sum + (dropped.summaries ?? 0), 0);
    // These two belong to the attempt, and not to what was stored.
    for (const summary of backlog) {
      delete summary.sent;
      delete summary.dropped.summaries;
    }
    return { lost, count: backlog.length, backlog: backlog.sort((a, b) => a.seq - b.seq) };
  }
  return {
    errors: errors.length,
    tier,
    sampleIntervalMs,
    http: describe(received.http),
    function: describe(received.function),
    recordsLeft: [...device.items.keys()].filter((key) => key.includes(session)).length,
  };
}

/** An app that uses every option, method and hook. Resolves to the names that it gets to see. */
export async function useEverything(root, script) {
  const { Page, plain } = await loadSimulator(root);
  const page = new Page({ script, clockReadMs: 0.005 });
  for (const name of ['hangs', 'memory', 'datadog', 'mixpanel']) {
    page.evaluate(readFileSync(join(root, `dist/loopscope.${name}.min.js`), 'utf8'));
  }
  const { Loopscope, document, performance } = page.window;
  document.getElementsByTagName = () => ({ length: 120 });

  const seen = { hooks: new Set(), statuses: new Set(), tiers: new Set() };
  const sent = { summary: [], datadog: [], mixpanel: [] };
  const keep = (list) => (value) => void list.push(plain(value));
  const hooks = ['start', 'hide', 'stop', 'context', 'stall', 'close'];
  const noteHook = (hook) => [hook, () => void seen.hooks.add(hook)];
  const logger = { info: (_, context) => keep(sent.datadog)(context) };
  const datadog = { logger, getInitConfiguration: () => ({}) };
  const mixpanel = { __loaded: true, track: (_, properties) => keep(sent.mixpanel)(properties) };

  const { probe, errors } = page.start({
    app: { name: 'tv-app', version: '1.0.0', env: 'prod', build: 'abc' },
    sink: [
      keep(sent.summary),
      page.httpSink({ id: 'own', headers: { 'X-Partner': 'acme' }, removesRepeats: true }),
      Loopscope.datadogLogsSink({ id: 'logs', sdk: datadog }),
      Loopscope.mixpanelSdkSink({ id: 'events', sdk: mixpanel }),
    ],
    device: { brand: 'Acme', model: 'Model A' },
    tags: { partner: 'acme' },
    context: { screen: 'home' },
    sampleIntervalMs: 20,
    flushIntervalMs: 600_000,
    signals: ['lag', 'task', 'microtask', 'raf', 'frame', 'input', 'cpu'],
    sampleRate: 1,
    consent: false,
    persist: true,
    plugins: [
      { name: 'own', holdMs: 25, ...Object.fromEntries(hooks.map(noteHook)) },
      Loopscope.hangs({ callbacks: true, heartbeat: false, profile: false }),
      Loopscope.memory({ intervalMs: 1000, read: () => 5_000_001 }),
    ],
    tiers: { v: 1, models: {}, chipsets: { X: 'mid' } },
    onTier: (tier) => seen.tiers.add(tier),
  });

  const steps = [
    () => seen.tiers.add(probe.tier()),
    () => probe.setConsent(true),
    () => probe.ready(() => seen.hooks.add('ready')),
    () => probe.markLaunched(),
    () => probe.setDevice({ chipset: 'X' }),
    () => probe.setContext({ screen: 'player', unset: null }),
    () => Loopscope.span('work', () => page.block(200)),
    () => page.emit('keydown', { timeStamp: performance.now(), isTrusted: true }),
    () => page.emit('error'),
    () => keep(sent.summary)(probe.snapshot()),
    () => probe.flush(() => seen.hooks.add('flush done')),
    () => probe.pause(),
    () => probe.resume(),
    () => probe.configure({ sampleIntervalMs: 50, flushIntervalMs: 60_000, signals: ['lag'] }),
    () => probe.stop(() => seen.hooks.add('stop done')),
  ];
  for (const step of steps) {
    step();
    await page.idle(2500);
    seen.statuses.add(probe.status());
  }
  if (errors.length > 0) throw errors[0];
  return {
    ...Object.fromEntries(Object.entries(seen).map(([name, set]) => [name, [...set].sort()])),
    ...Object.fromEntries(Object.entries(sent).map(([name, list]) => [name, fieldsOf(list)])),
  };
}
