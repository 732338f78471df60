// Checks summaries with an independent HdrHistogram implementation.
import assert from 'node:assert/strict';
import hdr from 'hdr-histogram-js';

const SIGNALS = ['lag', 'task', 'microtask', 'raf', 'frame', 'input', 'cpu'];

function assertLabels(labels) {
  for (const value of Object.values(labels)) assert.equal(typeof value, 'string');
}

function assertValidSignal(signal) {
  const histogram = hdr.decodeFromCompressedBase64(signal.hdr);
  assert.ok(signal.count > 0, 'empty signals are left out');
  assert.equal(histogram.totalCount, signal.count);
  for (const percent of [50, 75, 90, 99]) {
    assert.equal(
      signal[`p${percent}`],
      histogram.getValueAtPercentile(percent) / 1000,
      `p${percent}`,
    );
  }
  assert.equal(signal.max, histogram.getValueAtPercentile(100) / 1000);
}

export function assertValidSummary(summary) {
  assert.equal(summary.v, 1);
  assert.match(summary.session, /^[0-9a-f]{16}$/);
  for (const field of ['seq', 'start', 'durationMs']) {
    assert.ok(
      Number.isInteger(summary[field]) && summary[field] >= 0,
      `${field} is ${summary[field]}`,
    );
  }
  assert.ok(summary.app.name && summary.app.version);
  for (const labels of [summary.app, summary.device, summary.tags ?? {}]) assertLabels(labels);
  assert.match(summary.probe.version, /^\d+\.\d+\.\d+/);
  assert.ok(['wasm', 'js'].includes(summary.probe.engine));
  assert.ok(summary.probe.sampleIntervalMs >= 10);
  assert.ok(summary.probe.clockStepMs > 0);
  assert.ok(summary.slices.length > 0);
  for (const slice of summary.slices) {
    assertLabels(slice.context);
    assert.ok(slice.activeMs >= 0 && slice.activeMs <= summary.durationMs + 1);
    for (const [name, signal] of Object.entries(slice.signals)) {
      assert.ok(SIGNALS.includes(name) || /^timing\.[\w-]{1,64}$/.test(name), name);
      assertValidSignal(signal);
    }
  }
}

/**
 * One histogram, in microseconds, of `signal` over the slices whose context has every label of
 * `context`.
 */
export function mergedHistogram(summaries, signal, context = {}) {
  const merged = hdr.build({
    highestTrackableValue: 60_000_000,
    numberOfSignificantValueDigits: 2,
  });
  for (const slice of summaries.flatMap((summary) => summary.slices)) {
    const matches = Object.entries(context).every(([key, value]) => slice.context[key] === value);
    if (matches && slice.signals[signal])
      merged.add(hdr.decodeFromCompressedBase64(slice.signals[signal].hdr));
  }
  return merged;
}
