// Measures the shipped scripts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { ROOT } from '../lib/run.mjs';
import { ENTRIES } from './entries.mjs';

export function measureSizes() {
  return ENTRIES.map((entry) => {
    const bytes = readFileSync(join(ROOT, 'dist', entry.script));
    return { ...entry, raw: bytes.length, gzip: gzipSync(bytes, { level: 9 }).length };
  });
}

export function reportSizes() {
  const kb = (/** @type {number} */ bytes) => `${(bytes / 1000).toFixed(1)} KB`.padStart(8);
  for (const { script, raw, gzip, gzipBudget } of measureSizes()) {
    console.error(
      `${`dist/${script}`.padEnd(32)} ${kb(raw)} ${kb(gzip)} gzip   budget ${kb(gzipBudget)}`,
    );
  }
}
