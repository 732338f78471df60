// What each contestant adds to an app's download.
import { gzipSync } from 'node:zlib';
import { ARTICLE, BOOMERANG, BOTH_ENGINES, JS, PLAIN, WASM } from '../contestants.mjs';
import { kilobytes, printTable } from '../figures.mjs';

export async function measure() {
  const rows = [WASM, JS, BOTH_ENGINES, BOOMERANG, ARTICLE, PLAIN].map(({ name, library }) => ({
    Contestant: name,
    'Minified, KB': kilobytes(Buffer.byteLength(library)),
    'gzip, KB': kilobytes(gzipSync(library, { level: 9 }).length),
  }));
  printTable('Size', rows);
}
