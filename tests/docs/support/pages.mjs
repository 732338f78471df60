// The manual's pages, each as its prose and its fenced blocks.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../scripts/lib/run.mjs';

const FENCE = /^ *(`{3,}|~{3,})(.*)\n([^]*?)^ *\1 *$/gm;

/** `path` is from the project's root. */
export function readPage(path) {
  const text = readFileSync(join(ROOT, path), 'utf8');
  const blocks = [...text.matchAll(FENCE)].map(({ 2: language, 3: code, index }) => ({
    page: path,
    place: `${path}:${text.slice(0, index).split('\n').length}`,
    language: language.trim(),
    code,
  }));
  return { path, blocks, prose: text.replace(FENCE, '') };
}

const inFolder = (folder, tail = '') =>
  readdirSync(join(ROOT, folder)).map((name) => `${folder}/${name}${tail}`);

export const PAGES = [
  'README.md',
  ...inFolder('docs'),
  ...inFolder('examples'),
  ...inFolder('examples', '/README.md'),
]
  .filter((path) => path.endsWith('.md') && existsSync(join(ROOT, path)))
  .map(readPage);
