// Runs each query of the Grafana dashboard in Prometheus, and compares its answer with `report`.
// Prometheus is filled with real scrapes of `export`, dated as if it had followed the store.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { grafanaDashboard } from '../../scripts/dashboards/grafana.mjs';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { debianPackage } from '../../scripts/lib/packages.mjs';
import { startFleet, summaryOf } from '../fleet/support.mjs';
import { ask, freeAddress, launch } from './programs.mjs';

const dashboard = JSON.parse(readFileSync(new URL('../../deploy/grafana.json', import.meta.url)));

const INTERVAL_MS = 300_000;
const SETTLE_MS = 900_000;
/** Prometheus cannot tell what a series gained in its first interval, so queries begin after. */
const INTERVALS = 4;
const firstMs = (Math.floor(Date.now() / INTERVAL_MS) - 24) * INTERVAL_MS;
const edgeMs = (index) => firstMs + index * INTERVAL_MS;
const edge = (index) => new Date(edgeMs(index)).toISOString();
const NOW = new Date(edgeMs(INTERVALS) + SETTLE_MS).toISOString();
const WINDOW = `${((INTERVALS - 1) * INTERVAL_MS) / 1000 + 1}s`;
const SPAN = ['--since', edge(1), '--until', edge(INTERVALS)];

const cleanUps = [];
const suite = { after: (cleanUp) => cleanUps.unshift(cleanUp) };
after(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
});
const fleet = await startFleet();
suite.after(() => fleet.close());

/** A synthetic session, with other figures for each combination of its arguments. */
function sessionOf(interval, model, slowness, version) {
  const scale = slowness * (version === '2.0' ? 2 : 1) * (1 + interval / 4);
  const values = (factor) => Array.from({ length: 40 }, (_, n) => factor * scale * 1.16 ** n);
  const signal = (factor) =>
    summaryOf({ slices: [{ lagMs: values(factor) }] }).slices[0].signals.lag;
  const slices = [
    { context: { screen: 'home' }, signals: { lag: signal(1), input: signal(3) } },
    { context: { screen: 'grid' }, signals: { lag: signal(2), input: signal(5) } },
    { context: {}, signals: { launch: signal(11) } },
  ];
  return {
    ...summaryOf({ device: { model } }),
    start: edgeMs(interval) + 1000,
    app: { name: 'tv-app', version },
    slices: slices.map((slice) => ({ activeMs: 1000, ...slice })),
  };
}

/** What Prometheus would have scraped once that many intervals were done, as OpenMetrics lines. */
async function scrape(done) {
  const args = /loopscope (export .*) ADDR/.exec(dashboard.description)[1].split(' ');
  const span = ['--since', edge(0), '--until', edge(done)];
  const store = ['--store', join(fleet.folder, 'fleet.db')];
  const exporter = launch(suite, buildCommand(), [...args, '127.0.0.1:0', ...span, ...store]);
  const url = await exporter.until(
    (output) => output.includes('finished') && /http:\S+\/metrics/.exec(output)[0],
  );
  const samples = (await (await fetch(url)).text()).match(/^[^#\n].*/gm);
  return samples.map((line) => `${line} ${(edgeMs(done) + SETTLE_MS) / 1000}\n`).join('');
}

async function startPrometheus() {
  const bin = join(debianPackage('prometheus'), 'usr/bin');
  const [scrapes, data, config] = ['scrapes.txt', 'prometheus', 'prometheus.yml'].map((name) =>
    join(fleet.folder, name),
  );
  let text = '';
  for (let done = 1; done <= INTERVALS; done++) text += await scrape(done);
  writeFileSync(scrapes, `${text}# EOF\n`);
  execFileSync(join(bin, 'promtool'), ['tsdb', 'create-blocks-from', 'openmetrics', scrapes, data]);
  writeFileSync(config, '{}');
  const address = await freeAddress();
  const prometheus = launch(suite, join(bin, 'prometheus'), [
    `--config.file=${config}`,
    `--storage.tsdb.path=${data}`,
    `--web.listen-address=${address}`,
  ]);
  await prometheus.until(async () => (await fetch(`http://${address}/-/ready`)).ok);
  return address;
}

for (let interval = 0; interval < INTERVALS; interval++) {
  const models = [
    ['Quick', 0.5],
    ['Slow "4K"', 3],
    [undefined, 1],
  ];
  await fleet.post(
    models.flatMap((model) => ['1.0', '2.0'].map((each) => sessionOf(interval, ...model, each))),
  );
}
const address = await startPrometheus();

/** Fills in the variables as Grafana does, with their defaults unless `chosen` says otherwise. */
function query(expr, chosen = {}) {
  const values = { __range: WINDOW, __rate_interval: WINDOW };
  for (const { name, current, allValue } of dashboard.templating.list)
    values[name] = chosen[name] ?? allValue ?? current?.value;
  const filled = expr.replace(/\$(\w+)/g, (_, name) => values[name] ?? assert.fail(name));
  return ask(address, filled, { time: NOW });
}

/** The ratio of a scraped bucket's edges. */
const BUCKET = 2 ** (1 / 4);
/** For each figure: its signal, how to read it from a report, and the ratio it may be off by. */
const FIGURES = {
  'Lag p90': ['lag', (group) => group.p90, BUCKET],
  'Input p90': ['input', (group) => group.p90, BUCKET],
  'Launch p90': ['launch', (group) => group.p90, BUCKET],
  'Busy share': ['lag', (group) => 100 * group.busyShare, 1.001],
  'Hang rate': ['lag', (group) => group.hangRate, 1.001],
  // Prometheus stretches an increase to the ends of the window.
  'Hours observed': ['lag', (group) => group.observedMs / 3_600_000, 1.002],
};

async function compare({ title, targets: [{ expr, legendFormat }] }, chosen = {}) {
  const [signal, read, bound] = Object.entries(FIGURES).find(([name]) => title.startsWith(name))[1];
  const by = /model|version|screen/.exec(title)?.[0];
  const where = Object.entries(chosen)
    .filter(([name]) => signal !== 'launch' || name !== 'screen')
    .flatMap(([name, value]) => ['--where', `${name}=${value}`]);
  const groups = fleet.report('--signal', signal, ...SPAN, ...where, ...(by ? ['--by', by] : []));
  const expected = new Map(
    groups.map((group) => [by ? (Object.values(group.key)[0] ?? 'unknown') : title, read(group)]),
  );
  const series = await query(expr, chosen);
  const legendOf = ({ labels }) => legendFormat.replace(/{{(\w+)}}/, (_, name) => labels[name]);
  assert.notDeepEqual(series, []);
  assert.deepEqual(series.map(legendOf).sort(), [...expected.keys()].sort());
  for (const each of series) {
    const [shown, truth] = [each.value, expected.get(legendOf(each))];
    assert.ok(truth / bound <= shown && shown <= truth * bound, `${shown}, and not ${truth}`);
  }
}

it('is what scripts/dashboards.mjs writes', () => assert.deepEqual(dashboard, grafanaDashboard()));

for (const panel of dashboard.panels) {
  const [{ expr }] = panel.targets;
  if (panel.title === 'Export delay') {
    it('shows how far the export is behind', async () => {
      assert.deepEqual(await query(expr), [{ labels: {}, value: SETTLE_MS / 1000 }]);
    });
    continue;
  }
  it(`"${panel.title}" agrees with the report, for all sets and for chosen ones`, async () => {
    await compare(panel);
    await compare(panel, { model: 'Quick', version: '2.0', screen: 'grid' });
    assert.deepEqual(await query(expr, { data: 'true' }), [], 'none of it came from `simulate`');
  });
}

it('offers the values that were sent in each variable', async () => {
  const offered = {};
  for (const variable of dashboard.templating.list.filter(({ type }) => type === 'query')) {
    const [, series, label] = /^label_values\((.+), (\w+)\)$/.exec(variable.query);
    const values = (await query(series)).flatMap(({ labels }) => labels[label] ?? []);
    offered[variable.name] = [...new Set(values)].sort();
  }
  assert.deepEqual(offered, {
    model: ['Quick', 'Slow "4K"'],
    version: ['1.0', '2.0'],
    screen: ['grid', 'home'],
  });
});
