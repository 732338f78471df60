// What the docs point at is there: pages, headings, files and npm scripts.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { it } from 'node:test';
import { ROOT } from '../../scripts/lib/run.mjs';
import { PAGES, readPage } from './support/pages.mjs';

const SOURCE_PATH =
  /(?<![\w/.-])(?:bench|docs|examples|fleet|pkg-template|scripts|tests|www)\/[\w/.-]*[\w/]/g;

/** For maintainers, beside the code. */
const GUIDES = [
  'bench',
  'bundler',
  'fleet',
  'fleet/benches/study',
  'fleet/src/stats',
  'src',
  'tests',
].map((folder) => readPage(`${folder}/README.md`));

const exists = (path) => existsSync(join(ROOT, path));

/** As GitHub makes them. */
function anchorsOf(path) {
  const headings = readPage(path).prose.match(/(?<=^#+ ).*/gm);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf({ path, prose }) {
  const targets = prose.match(/(?<=\]\()[^)\s]+/g) ?? [];
  return targets
    .filter((target) => !/^\w+:/.test(target))
    .map((target) => {
      const [file, anchor] = target.split('#');
      return { target, anchor, file: file ? posix.join(posix.dirname(path), file) : path };
    });
}

for (const page of [...PAGES, ...GUIDES]) {
  it(page.path, () => {
    const broken = linksOf(page)
      .filter(({ file, anchor }) => !exists(file) || (anchor && !anchorsOf(file).includes(anchor)))
      .map(({ target }) => target);

    const folder = posix.dirname(page.path);
    const code = [
      ...(page.prose.match(/`[^`]+`/g) ?? []),
      ...page.blocks.map((block) => block.code),
    ].join('\n');
    broken.push(
      ...(code.match(SOURCE_PATH) ?? []).filter(
        (path) => !exists(path) && !exists(join(folder, path)),
      ),
    );

    const scripts = [join(folder, 'package.json'), 'package.json']
      .filter(exists)
      .map((manifest) => JSON.parse(readFileSync(join(ROOT, manifest), 'utf8')).scripts)
      .find(Boolean);
    for (const [call, name] of code.matchAll(/\bnpm (?:run |(?=start|test))([\w:-]+)/g)) {
      if (!scripts[name]) broken.push(call);
    }
    assert.deepEqual(broken, []);
  });
}

it('every page under docs/ is linked from another', () => {
  const linked = PAGES.flatMap((page) =>
    linksOf(page).filter(({ file }) => file !== page.path),
  ).map(({ file }) => file);
  const orphans = PAGES.map(({ path }) => path).filter(
    (path) => path.startsWith('docs/') && !linked.includes(path),
  );
  assert.deepEqual(orphans, []);
});
