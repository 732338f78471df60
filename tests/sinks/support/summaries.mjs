// Synthetic summaries with known samples, the same on every run.
import { deflateSync, inflateSync } from 'node:zlib';
import hdr from 'hdr-histogram-js';

/**
 * A signal as the probe writes it, with one stored zlib block, from `[milliseconds, count]` pairs.
 */
export function signalOf(samples) {
  const histogram = hdr.build({
    highestTrackableValue: 60_000_000,
    numberOfSignificantValueDigits: 2,
  });
  histogram.autoResize = false;
  for (const [ms, count] of samples) histogram.recordValueWithCount(Math.round(ms * 1000), count);
  const deflated = Buffer.from(hdr.encodeIntoCompressedBase64(histogram), 'base64');
  const stored = deflateSync(inflateSync(deflated.subarray(8)), { level: 0 });
  const header = Buffer.from(deflated.subarray(0, 8));
  header.writeUInt32BE(stored.length, 4);
  const at = (percent) => histogram.getValueAtPercentile(percent) / 1000;
  const figures = {
    count: histogram.totalCount,
    p50: at(50),
    p75: at(75),
    p90: at(90),
    p99: at(99),
    max: at(100),
  };
  return { ...figures, hdr: Buffer.concat([header, stored]).toString('base64') };
}

/** `buckets` values from 0.2 ms to 50 s, evenly spaced on a log scale. */
function spread(buckets, count) {
  return signalOf(
    Array.from({ length: buckets }, (_, index) => [0.2 * 250_000 ** (index / buckets), count]),
  );
}

const lag = (idle, busy, hung) =>
  signalOf(
    [
      [1, idle],
      [120, busy],
      [900, hung],
    ].filter(([, count]) => count),
  );

/** Two slices. At 500 ms a sample, `home` has 50,000 ms observed, 5,000 busy and 1,500 hung. */
export function typicalSummary(changes = {}, now = Date.now()) {
  return {
    v: 1,
    session: '9f2c41d07be35a68',
    seq: 3,
    start: now - 60_100,
    durationMs: 60_000,
    sent: now,
    app: { name: 'tv-app', version: '2.4.0', env: 'prod' },
    tags: { partner: 'acme' },
    device: {
      platform: 'tizen',
      brand: 'Samsung',
      model: 'UN55TU8000',
      chipset: 'X1',
      firmware: '1402.5',
    },
    probe: {
      version: '0.1.0',
      engine: 'wasm',
      sampleIntervalMs: 500,
      sampleRate: 1,
      clockStepMs: 0.005,
    },
    slices: [
      {
        context: { screen: 'home' },
        activeMs: 50_000,
        signals: { lag: lag(90, 7, 3), raf: signalOf([[16, 9]]) },
      },
      {
        context: { screen: 'player' },
        activeMs: 10_000,
        signals: { lag: lag(20, 0, 0), cpu: signalOf([[4, 1]]) },
      },
    ],
    dropped: { hidden: 2, gap: 1, gapMs: 31_000, summaries: 4 },
    ...changes,
  };
}

/** With a cohort, an age and `count` timings, of which the first is `open-details`. */
export function timedSummary(count = 2, now = Date.now()) {
  const summary = typicalSummary({ seq: 6, cohort: 0, ageMs: 630_000 }, now);
  const { signals } = summary.slices[0];
  signals['timing.open-details'] = signalOf([
    [200, 3],
    [400, 1],
  ]);
  for (let index = 1; index < count; index++) {
    signals[`timing.${String(index).padEnd(64, '_')}`] = signalOf([[10 * index, index]]);
  }
  return summary;
}

export function uncleanSummary(now) {
  const slices = [{ context: {}, activeMs: 0, signals: {} }];
  const dropped = { hidden: 0, gap: 0, gapMs: 0 };
  return typicalSummary(
    { session: '00000000000012e4', seq: 1, durationMs: 0, unclean: true, slices, dropped },
    now,
  );
}

/**
 * Labels that a vendor would cut, nest, split or reserve; a histogram that needs two lists; plugin
 * evidence.
 */
export function awkwardSummary(now) {
  const tags = {
    'a.b': 'x,y:z',
    a_b: '007',
    $ignore: 'true',
    bucket: 'say "hi"\\\n',
    ['k'.repeat(64)]: '',
  };
  const slices = [
    {
      context: { screen: 'é' + '映😀'.repeat(85) },
      activeMs: 59_000,
      signals: { lag: spread(1500, 100) },
    },
    { context: { overflow: 'true' }, activeMs: 1000, signals: { input: signalOf([[80, 2]]) } },
  ];
  const app = { name: 'tv-app', version: '2.4.0,admin:True', env: 'Pre Prod' };
  return typicalSummary(
    { seq: 4, app, tags, slices, plugins: { notes: { text: 'ü"'.repeat(40) } } },
    now,
  );
}

/** As many labels as the probe allows, at their longest, with every signal and a full plugin. */
export function largestSummary() {
  const labels = Object.fromEntries(
    Array.from({ length: 24 }, (_, index) => [`key${index}`, '映'.repeat(256)]),
  );
  const names = ['lag', 'task', 'microtask', 'raf', 'frame', 'input', 'cpu'];
  const signals = Object.fromEntries(names.map((name) => [name, spread(2400, 100_000)]));
  const slices = [{ context: labels, activeMs: 60_000, signals }];
  return typicalSummary({
    seq: 5,
    tags: labels,
    device: labels,
    slices,
    plugins: { notes: '"'.repeat(8000) },
  });
}
