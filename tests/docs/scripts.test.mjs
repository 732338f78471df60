// Runs the docs' JavaScript and HTML against the built package, on a simulated page.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { ROOT } from '../../scripts/lib/run.mjs';
import { plain } from '../support/simulated-page.mjs';
import { AppPage } from './support/app-page.mjs';
import { furnishedFolder, loopscope } from './support/scratch.mjs';
import { blocksOf } from './support/snippets.mjs';

const app = { name: 'tv-app', version: '2.4.0' };
const sink = () => {};
const options = { app, sink, context: { screen: 'home' } };
const summary = JSON.parse(blocksOf('json').find(({ page }) => page === 'docs/summary.md').code);
const tiers = JSON.parse(
  loopscope(furnishedFolder(), ['tiers', '--format', 'json', '--no-evidence']),
);

/** The names that snippets leave to the reader. */
const APP_NAMES = {
  app,
  sink,
  options,
  summary,
  url: 'http://127.0.0.1/v1/summaries',
  analytics: { post: sink },
  video: {},
  Blits: { Application: ({ hooks }) => [true, false].forEach(hooks.idle) },
  webapis: { avplay: { setListener() {} } },
  catalog: [],
  buildRows: () => [],
};

/** Playwright's `test`, with the simulated page as its page. Each test's result goes into `results`. */
function playwright(page, results) {
  const driver = {
    addInitScript: async (script) => page.evaluate(script),
    goto: async () => page.window.recorder.start(page.require('loopscope').start, options),
    keyboard: { press: (_, { delay = 0 } = {}) => page.idle(delay) },
    evaluate: async (work) => (await Promise.all([work(), page.idle(100)]))[0],
  };
  return { test: (_, body) => results.push(body({ page: driver })) };
}

async function runModule(code) {
  const page = new AppPage({ globals: APP_NAMES });
  const results = [];
  page.modules['./tiers.json'] = tiers;
  page.modules['@firebolt-js/sdk'] = {
    Device: { make: async () => 'Acme', model: async () => 'Box 1' },
  };
  page.modules['@playwright/test'] = playwright(page, results);
  page.modules['node:fs'] = {
    readFileSync: (path) => readFileSync(path.replace('node_modules/loopscope', ROOT), 'utf8'),
  };
  const { start, httpSink } = page.require('loopscope');
  // A fragment may go on from the README's first lines.
  Object.assign(page.window, { start, httpSink });
  if (/\bprobe\./.test(code) && !/\bprobe =/.test(code)) page.window.probe = start(options);

  if (/\bresponses\./.test(code)) {
    page.window.responses = page.require('loopscope/interactions').interactions();
    start({ ...options, plugins: [page.window.responses] });
  }

  // A sink or a plugin shows its faults only in a probe.
  const plugin = /^const (\w+) = \{\n {2}name:/m.exec(code)?.[1];
  page.runModule(plugin ? `${code}\nstart({ ...options, plugins: [${plugin}] });` : code);
  if (page.looseSinks.size) start({ app, sink: [...page.looseSinks] });
  await Promise.all(results);
  return { page, status: results.length ? 'stopped' : 'running' };
}

function runHtml(code) {
  const scripts = [...code.matchAll(/<script(?: src="(.*?)")?>([^]*?)<\/script>/g)];
  const page = new AppPage({ script: scripts[0][1] });
  for (const [, source, inline] of scripts.slice(1)) {
    assert.equal(source, undefined, 'only the first script can be a file');
    page.evaluate(inline);
  }
  return { page, status: 'running' };
}

for (const { place, language, code } of blocksOf('script')) {
  it(place, async () => {
    const { page, status } = language === 'html' ? runHtml(code) : await runModule(code);
    await page.idle(5000);
    page.block(3000);
    await page.idle(40_000);

    assert.deepEqual(page.consoleErrors.map(String), []);
    for (const probe of page.probes) assert.equal(probe.status(), status);
    assert.ok(!page.deliveries.includes(0), 'a sink got no summary');
  });
}

it('the example of an order switches a probe off', async () => {
  const order = blocksOf('json').find(({ code }) => code.startsWith('{"control"'));
  const page = new AppPage();
  const { probe, errors } = await page.run({ sink: () => JSON.parse(order.code) });
  await page.idle(40_000);
  assert.deepEqual([probe.status(), plain(errors)], ['sampled-out', []]);
});
