// `loopscope import` reads the interval logs that `hdr-histogram-js` writes.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { it } from 'node:test';
import hdr from 'hdr-histogram-js';
import { buildCommand } from '../../scripts/lib/command.mjs';

const command = buildCommand();

/** 5,000 samples of 2 ms and three of 800 ms, in the unit of which a millisecond has `perMs`. */
function logOf(perMs) {
  let text = '';
  const [writer, histogram] = [new hdr.HistogramLogWriter((line) => (text += line)), hdr.build()];
  histogram.recordValueWithCount(2 * perMs, 5000);
  histogram.recordValueWithCount(800 * perMs, 3);
  writer.outputLogFormatVersion();
  writer.outputStartTime(1772323200000);
  writer.outputLegend();
  writer.outputIntervalHistogram(histogram, 1772323200, 1772323260);
  return text;
}

for (const [unit, perMs, flags] of [
  ['microseconds', 1000, []],
  ['milliseconds, which it asks about', 1, ['--unit', 'ms']],
]) {
  it(`reads a log in ${unit}`, (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'loopscope-log-'));
    t.after(() => rmSync(folder, { recursive: true }));
    const options = { input: logOf(perMs), encoding: 'utf8' };
    const run = (...args) => spawnSync(command, [...args, '--store', join(folder, 'db')], options);
    if (flags.length) assert.match(run('import', '-').stderr, /pass --unit/);
    assert.equal(run('import', '-', ...flags).status, 0);
    const { stdout } = run('report', '--signal', 'task', '--by', 'day', '--format', 'json');
    const [{ key, count, p90, max }] = JSON.parse(stdout).groups;
    assert.deepEqual([key.day, count, p90, max], ['2026-03-01', 5003, 2.007, 802.815]);
  });
}
