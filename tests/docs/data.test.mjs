// Gives the docs' JSON, CSV, queries and routes to whatever reads them.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { startCollector } from '../../scripts/lib/command.mjs';
import { ROOT } from '../../scripts/lib/run.mjs';
import { assertValidSummary } from '../support/summary.mjs';
import { command, emptyFolder, furnishedFolder, loopscope } from './support/scratch.mjs';
import { blocksOf } from './support/snippets.mjs';

const jsonOf = (page) => JSON.parse(blocksOf('json').find((block) => block.page === page).code);
const ask = (folder, ...args) => JSON.parse(loopscope(folder, [...args, '--format', 'json']));

/** The folder of a new store that has taken `text` whole. */
function imported(text) {
  const folder = emptyFolder();
  const { stored, refused, skipped } = JSON.parse(
    loopscope(folder, ['import', '-', '--format', 'json'], text),
  );
  assert.deepEqual([stored > 0, refused, skipped], [true, 0, 0]);
  return folder;
}

const withEvidence = (plugins) =>
  imported(JSON.stringify({ ...jsonOf('docs/summary.md'), plugins }));

for (const { place, code } of blocksOf('json')) {
  it(place, () => {
    const value = JSON.parse(code);
    if (!value.slices) return;
    assertValidSummary(value);
    imported(code);
  });
}

for (const { place, code } of blocksOf('csv')) it(place, () => void imported(code));

for (const { place, code } of blocksOf('promql')) {
  it(`${place} names metrics that are exported`, () => {
    const exported = loopscope(furnishedFolder(), ['export', '--format', 'prometheus']);
    for (const name of code.match(/loopscope_\w+/g))
      assert.match(exported, new RegExp(`^${name}[{ ]`, 'm'));
  });
}

for (const { place, code } of blocksOf('routes')) {
  it(`${place} names routes of the OpenAPI document`, () => {
    const { paths } = JSON.parse(
      readFileSync(join(ROOT, 'fleet/src/serve/api/openapi.json'), 'utf8'),
    );
    for (const line of code.trim().split('\n'))
      assert.ok(paths[line.replace('GET ', '')]?.get, line);
  });
}

it('the example of hang evidence gives a signature', () => {
  const { signatures } = ask(withEvidence({ hangs: jsonOf('docs/hangs.md') }), 'hangs');
  assert.deepEqual(
    signatures.map(({ signature }) => signature),
    ['sort ← drawHome'],
  );
});

it('the example of memory evidence gives figures', () => {
  const { groups } = ask(withEvidence({ memory: jsonOf('docs/memory.md') }), 'memory');
  assert.deepEqual(
    groups.map(({ source, sessions }) => [source, sessions]),
    [['heap', 1]],
  );
});

it('the example of control rules switches off the model that it names', async (t) => {
  const folder = emptyFolder();
  const rules = join(folder, 'control.json');
  writeFileSync(rules, blocksOf('json').find(({ code }) => code.includes('"where"')).code);
  const store = join(folder, 'loopscope.db');
  const collector = await startCollector({ command, store, port: 0, args: ['--control', rules] });
  t.after(() => collector.stop());
  const reply = await fetch(collector.summariesUrl, {
    method: 'POST',
    body: JSON.stringify(jsonOf('docs/summary.md')),
  });
  assert.equal((await reply.json()).control.enabled, false);
});
