// `import` and `report` beside what a team would otherwise write: a Python script, or DuckDB over
// the raw samples.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { costOf, describe, medianRun, scratchFolder } from './cost.mjs';
import { difference, script } from './python.mjs';
import { writeFleet } from './summaries.mjs';

const SUMMARIES = 100_000;

export async function measure() {
  const command = buildCommand('release');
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
