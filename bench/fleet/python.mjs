// Runs the peers that are written in Python, and compares their answers with the report's.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pythonEnvironment } from '../../scripts/lib/packages.mjs';
import { costOf } from './cost.mjs';

const FIGURES = ['sessions', 'count', 'p50', 'p90', 'p99'];

/**
 * @param {string} name Of a script in this folder.
 * @param {string[]} args
 */
export function script(name, ...args) {
  const environment = pythonEnvironment('hdrhistogram==0.10.8', 'duckdb==2.0.1', 'numpy==2.4.6');
  const path = fileURLToPath(new URL(name, import.meta.url));
  return costOf(join(environment, 'bin/python'), [path, ...args]);
}

/**
 * The greatest relative difference between a peer's figures and the report's.
 * @param {({ key: { model: string } } & Record<string, number>)[]} groups
 * @param {string} json By model, the values of `FIGURES`.
 */
export function difference(groups, json) {
  const theirs = JSON.parse(json);
  const ratios = groups.flatMap((group) =>
    FIGURES.map((name, at) => theirs[group.key.model][at] / Number(group[name])),
  );
  return `${(100 * Math.max(...ratios.map((ratio) => Math.abs(ratio - 1)))).toFixed(2)}%`;
}
