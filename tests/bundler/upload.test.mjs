// The plugin's `upload` option against the real command, which then needs no `--source-map`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { it } from 'node:test';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { startFleet } from '../fleet/support.mjs';
import { BUNDLERS, createProject } from './support/builds.mjs';
import { FILES, summariesFrom } from './support/small-app.mjs';

process.env.PATH = dirname(buildCommand()) + delimiter + process.env.PATH;

for (const [bundler, target] of [
  ['vite', 'store'],
  ...Object.keys(BUNDLERS).map((bundler) => [bundler, 'collector']),
]) {
  it(`${bundler} uploads to a ${target}, and \`hangs\` shows the source`, async (t) => {
    const fleet = await startFleet({ token: 'a-long-enough-secret' });
    t.after(() => fleet.close());
    const destination = {
      collector: { collector: fleet.url, token: 'a-long-enough-secret' },
      store: { store: join(fleet.folder, 'fleet.db') },
    }[target];
    const root = createProject(FILES);
    await BUNDLERS[bundler](root, { upload: { app: 'tv-app', version: '1.0.0', ...destination } });
    const summaries = await summariesFrom(readFileSync(join(root, 'dist/app.js'), 'utf8'));
    await fleet.post(summaries.map((summary) => ({ ...summary, start: Date.now() })));
    const [{ name, file, line }] = JSON.parse(fleet.run('hangs', '--format', 'json')).signatures;
    assert.match(`${name} ${file}:${line}`, /^parseCatalog (\S*\/)?src\/catalog\.js:3$/);
  });
}
