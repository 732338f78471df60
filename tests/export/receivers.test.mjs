// Reads an export back from real receivers and compares it with `report`, since a 200 does not
// prove that it was kept.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { debianPackage } from '../../scripts/lib/packages.mjs';
import { startFleet, summaryOf } from '../fleet/support.mjs';
import { ask, freeAddress, launch } from './programs.mjs';
import { percentile, pointsIn, startRotel } from './rotel.mjs';

const HOUR_MS = 3_600_000;
const PERCENTILES = { p50: 0.5, p75: 0.75, p90: 0.9, p99: 0.99 };
const SIGNALS = ['lag', 'task'];
const ODD_MODEL = 'Télé "4K" \\ {le="1"}\n# x';
const untilMs = (Math.floor(Date.now() / HOUR_MS) - 1) * HOUR_MS;
const [since, until] = [untilMs - 48 * HOUR_MS, untilMs].map((ms) => new Date(ms).toISOString());
const SPAN = ['--since', since, '--until', until];
const EXPORT = ['export', '--by', 'model', '--signal', SIGNALS.join(), '--interval', '1h', ...SPAN];

const command = buildCommand();
const fleet = await startFleet({ token: 'secret' });
after(() => fleet.close());
fleet.run('simulate', '--sessions', '4000', '--days', '1', '--until', until);
// Unweighted, the median of these two would be 3 ms. Weighted, it is 400.
await fleet.post(
  [
    [100, Array(30).fill(3)],
    [5000, [400, 900]],
  ].map(([sampleIntervalMs, lagMs]) => {
    const summary = summaryOf({ device: { model: ODD_MODEL }, slices: [{ context: {}, lagMs }] });
    return { ...summary, start: untilMs - HOUR_MS, probe: { ...summary.probe, sampleIntervalMs } };
  }),
);

/**
 * `read(signal, figure)` gives the receiver's `{ labels, value }` for each model, where a figure is
 * `count`, a counter's name or a share. Counts must be the report's, and percentiles within one
 * bucket at `scale` of its.
 */
async function compare(t, scale, read) {
  const errors = [];
  for (const signal of SIGNALS) {
    const groups = fleet.report('--by', 'model', '--signal', signal, ...SPAN);
    assert.ok(groups.length >= 5);
    async function each(figure, check) {
      const series = await read(signal, figure);
      assert.deepEqual(
        series.map(({ labels }) => labels.model).sort(),
        groups.map(({ key }) => key.model).sort(),
      );
      for (const { labels, value } of series) {
        const group = groups.find(({ key }) => key.model === labels.model);
        assert.equal(labels.synthetic, group.synthetic ? 'true' : undefined);
        check(value, group);
      }
    }
    await each('count', (value, group) =>
      assert.equal(value, signal === 'lag' ? group.observedMs : group.count),
    );
    for (const [name, share] of Object.entries(PERCENTILES)) {
      await each(share, (value, group) => {
        const ratio = value / group[name];
        // VictoriaMetrics keeps edges to four digits.
        const bound = 2 ** (2 ** -scale) * 1.001;
        assert.ok(
          1 / bound < ratio && ratio < bound,
          `${signal} ${name} of ${group.key.model}: ${value}`,
        );
        errors.push(100 * Math.abs(ratio - 1));
      });
    }
    if (signal !== 'lag') continue;
    await each('observed', (value, group) => assert.equal(value, group.observedMs));
    await each('busy', (value, group) =>
      assert.equal(value, Math.round(group.busyShare * group.observedMs)),
    );
    await each('hang', (value, group) =>
      assert.equal(value, Math.round((group.hangRate / 3600) * group.observedMs)),
    );
  }
  errors.sort((a, b) => a - b);
  const [median, greatest] = [errors[errors.length >> 1], errors.at(-1)].map((error) =>
    error.toFixed(1),
  );
  t.diagnostic(
    `${errors.length} percentiles differ from the report's by ${median}% (median), ${greatest}% at most`,
  );
}

it('gives Prometheus the figures of the report, and the health of the collector', async (t) => {
  const store = join(fleet.folder, 'fleet.db');
  const exporter = launch(t, command, [...EXPORT, '--listen', '127.0.0.1:0', '--store', store]);
  const target = await exporter.until(
    (output) => output.includes('finished') && /http:..(\S+)\/metrics/.exec(output)[1],
  );
  const config = join(fleet.folder, 'prometheus.yml');
  const jobs = [
    { job_name: 'fleet', static_configs: [{ targets: [target] }] },
    {
      job_name: 'collector',
      authorization: { credentials: 'secret' },
      static_configs: [{ targets: [new URL(fleet.url).host] }],
    },
  ];
  writeFileSync(
    config,
    JSON.stringify({ global: { scrape_interval: '2s' }, scrape_configs: jobs }),
  );
  const address = await freeAddress();
  const prometheus = launch(t, join(debianPackage('prometheus'), 'usr/bin/prometheus'), [
    `--config.file=${config}`,
    `--storage.tsdb.path=${join(fleet.folder, 'prometheus')}`,
    `--web.listen-address=${address}`,
  ]);
  await prometheus.until(async () => (await ask(address, 'up == 1')).length === 2);

  await compare(t, 2, (signal, figure) => {
    const name = `loopscope_${signal}_milliseconds`;
    if (typeof figure === 'number')
      return ask(address, `histogram_quantile(${figure}, ${name}_bucket)`);
    return ask(
      address,
      figure === 'count' ? `${name}_count` : `loopscope_${figure}_milliseconds_total`,
    );
  });
  const [merged] = await ask(
    address,
    'histogram_quantile(0.9, sum by (le) (loopscope_lag_milliseconds_bucket))',
  );
  assert.ok(Math.abs(Math.log2(merged.value / fleet.report(...SPAN)[0].p90)) < 1 / 4);
  const [stored] = await ask(address, 'loopscope_collector_summaries_total{outcome="stored"}');
  const [done] = await ask(address, 'loopscope_exporter_done_until_seconds');
  assert.deepEqual([stored.value, done.value], [2, untilMs / 1000]);
});

for (const scale of [3, 5]) {
  it(`gives VictoriaMetrics cumulative figures at scale ${scale}, through a restart`, async (t) => {
    const address = await freeAddress();
    const program = join(
      debianPackage('victoria-metrics', { suite: 'trixie' }),
      'usr/bin/victoria-metrics',
    );
    const data = join(fleet.folder, `victoria-${scale}`);
    const flags = [
      `-httpListenAddr=${address}`,
      `-storageDataPath=${data}`,
      '-opentelemetry.usePrometheusNaming',
    ];
    const victoria = launch(t, program, flags);
    await victoria.until(async () => (await fetch(`http://${address}/health`)).ok);
    const push = [
      '--endpoint',
      `http://${address}/opentelemetry/v1/metrics`,
      '--state',
      `${data}.json`,
    ];
    for (const end of [new Date(untilMs - 12 * HOUR_MS).toISOString(), until]) {
      fleet.run(
        ...EXPORT.slice(0, -1),
        end,
        ...push,
        '--scale',
        String(scale),
        '--log-level',
        'warn',
      );
    }
    const atEnd = (query) => ask(address, query, { time: until, nocache: 1 });
    const [{ observedMs }] = fleet.report(...SPAN);
    await victoria.until(async () => {
      await fetch(`http://${address}/internal/force_flush`);
      return (
        (await atEnd('sum(increase_pure(loopscope_lag_milliseconds_bucket[3d]))'))[0].value ===
        observedMs
      );
    });
    await compare(t, scale, (signal, figure) => {
      const [name, increase] = [
        `loopscope_${signal}_milliseconds`,
        (series) => `increase_pure(${series}[3d])`,
      ];
      if (typeof figure === 'number')
        return atEnd(`histogram_quantile(${figure}, ${increase(`${name}_bucket`)})`);
      return atEnd(
        increase(figure === 'count' ? `${name}_count` : `loopscope_${figure}_milliseconds_total`),
      );
    });
  });
}

it('gives rotel deltas that add up to the figures of the report', async (t) => {
  const { address, rotel } = await startRotel(t);
  const env = { ...process.env, OTEL_EXPORTER_OTLP_ENDPOINT: `http://${address}` };
  // As for Datadog, where the header alone chooses deltas.
  Object.assign(env, {
    OTEL_EXPORTER_OTLP_HEADERS: 'dd-api-key=made-up',
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
  });
  const exporter = launch(t, command, [...EXPORT, '--store', join(fleet.folder, 'fleet.db')], {
    env,
  });
  const sent = Number(
    await exporter.until((output) => /finished.* points=(\d+)\n/.exec(output)?.[1]),
  );
  const points = await rotel.until(
    (log) => log.endsWith('\n') && pointsIn(log).length === sent && pointsIn(log),
  );
  assert.ok(points.every(({ isDelta }) => isDelta));

  await compare(t, 3, (signal, figure) => {
    const isCounter = typeof figure === 'string' && figure !== 'count';
    const named = points.filter(({ name }) => name === (isCounter ? figure : signal));
    return [...new Set(named.map(({ labels }) => labels.model))].map((model) => {
      const own = named.filter(({ labels }) => labels.model === model);
      const buckets = own.flatMap((point) => point.buckets);
      const sum = own.reduce((sum, { value }) => sum + value, 0);
      return {
        labels: own[0].labels,
        value: typeof figure === 'number' ? percentile(buckets, figure) : sum,
      };
    });
  });
});
