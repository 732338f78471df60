// `import` and `report` beside what a team would otherwise write: a Python script, or DuckDB over
// the raw samples.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { pythonEnvironment } from '../../scripts/lib/packages.mjs';
import { costOf, describe, medianRun, scratchFolder } from './cost.mjs';
import { writeFleet } from './summaries.mjs';

const SUMMARIES = 100_000;
const FIGURES = ['sessions', 'count', 'p50', 'p90', 'p99'];

/**
 * The greatest relative difference between a peer's figures and the report's.
 * @param {({ key: { model: string } } & Record<string, number>)[]} groups
 * @param {string} json By model, the values of `FIGURES`.
 */
function difference(groups, json) {
  const theirs = JSON.parse(json);
  const ratios = groups.flatMap((group) =>
    FIGURES.map((name, at) => theirs[group.key.model][at] / Number(group[name])),
  );
  return `${(100 * Math.max(...ratios.map((ratio) => Math.abs(ratio - 1)))).toFixed(2)}%`;
}

export async function measure() {
  const command = buildCommand('release');
  const python = join(
    pythonEnvironment('hdrhistogram==0.10.8', 'duckdb==2.0.1', 'numpy==2.4.6'),
    'bin/python',
  );
  const script = (/** @type {string} */ name, /** @type {string[]} */ ...args) =>
    costOf(python, [fileURLToPath(new URL(name, import.meta.url)), ...args]);
  const folder = scratchFolder();
  const at = (/** @type {string} */ name) => join(folder, name);
  const bytesEach = (/** @type {string} */ name) =>
    `${Math.round(statSync(at(name)).size / SUMMARIES)} bytes a summary`;
  writeFleet(command, SUMMARIES, at('fleet.jsonl'));
  await script('raw_samples.py', at('fleet.jsonl'), at('samples.parquet'));
  console.log(
    `\nabout ${SUMMARIES} synthetic summaries, ${bytesEach('fleet.jsonl')} as JSON; lag by model, medians of three`,
  );

  let stores = 0;
  const load = await medianRun(3, () =>
    costOf(command, ['import', at('fleet.jsonl'), '--store', at(`${stores++}.db`)]),
  );
  console.log(`  loopscope import, every signal: ${describe(load)}; ${bytesEach('0.db')}`);
  const ask = ['report', '--by', 'model', '--format', 'json', '--store', at('0.db')];
  const report = await medianRun(3, () => costOf(command, ask));
  console.log(`  loopscope report: ${describe(report)}`);
  const { groups } = JSON.parse(report.stdout);

  const merged = await medianRun(3, () => script('merge_histograms.py', at('fleet.jsonl')));
  console.log(
    `  Python, lag only, no store: ${describe(merged)}; differs by ${difference(groups, merged.stdout)}`,
  );

  const loaded = await medianRun(3, () =>
    script('duck.py', at(`${stores++}.duckdb`), at('samples.parquet')),
  );
  console.log(
    `  DuckDB load from Parquet, lag only: ${describe(loaded)}; ${bytesEach('3.duckdb')}`,
  );
  const asked = await medianRun(3, () => script('duck.py', at('3.duckdb')));
  console.log(`  DuckDB query: ${describe(asked)}; differs by ${difference(groups, asked.stdout)}`);
}
