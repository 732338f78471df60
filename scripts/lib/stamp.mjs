// Skips a step whose inputs have not changed since it last succeeded.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './run.mjs';

/** @param {string[]} inputs files and folders, from the project's root */
export function fingerprint(inputs) {
  const hash = createHash('sha256');
  /** @param {string} path */
  function add(path) {
    const full = join(ROOT, path);
    if (statSync(full).isDirectory())
      for (const name of readdirSync(full).sort()) add(join(path, name));
    else hash.update(`${path}\0`).update(readFileSync(full));
  }
  inputs.forEach(add);
  return hash.digest('hex');
}

/**
 * @param {string} stampPath a file among the step's outputs, so that deleting them reruns it
 * @param {string[]} inputs
 * @param {() => void | Promise<void>} step
 */
export async function unlessUpToDate(stampPath, inputs, step) {
  const stamp = join(ROOT, stampPath);
  const current = fingerprint(inputs);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === current) return;
  rmSync(stamp, { force: true });
  await step();
  writeFileSync(stamp, current);
}
