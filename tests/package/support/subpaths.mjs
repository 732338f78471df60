// The package's imports, read from `exports` so that a new one is tested without being listed here.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../scripts/lib/run.mjs';

const WITH_ENGINE = ['index', 'wasm', 'es5'];

const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

export const SUBPATHS = Object.keys(exports)
  .filter((key) => typeof exports[key] === 'object')
  .map((key) => {
    const name = key.slice(2) || 'index';
    return { name, specifier: `loopscope${key.slice(1)}`, hasEngine: WITH_ENGINE.includes(name) };
  });
