// From a minified bundle in Chromium, through the collector, to a file and a line.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { openPage, startFleet } from './support.mjs';

const PLANTED = fileURLToPath(new URL('planted/', import.meta.url));
const SOURCE_LINES = readFileSync(join(PLANTED, 'slow.js'), 'utf8').split('\n');
const SCRIPTS = [
  '/dist/loopscope.min.js',
  '/dist/loopscope.hangs.min.js',
  '/app.min.js?token=secret#secret',
];

for (const [source, headers] of [
  ['animation-frame', {}],
  ['profile', { 'Document-Policy': 'js-profiling' }],
]) {
  it(`ranks two planted functions and finds their lines, from ${source} evidence`, async (t) => {
    const fleet = await startFleet();
    const outfile = join(fleet.folder, 'app.min.js');
    const banner = { js: '/* A second line, so that an offset is not a column. */' };
    buildSync({
      entryPoints: [join(PLANTED, 'main.js')],
      outfile,
      banner,
      bundle: true,
      minify: true,
      sourcemap: true,
    });
    const body = SCRIPTS.map((src) => `<script src="${src}"></script>`).join('');
    const server = await startServer({
      pages: { '/': { body, headers }, '/app.min.js': readFileSync(outfile, 'utf8') },
    });
    const browser = await launchChromium();
    try {
      const { page } = await openPage(t, browser, server.url);
      const tookMs = await page.evaluate(() => window.runPlanted('/v1/summaries'));
      assert.doesNotMatch(JSON.stringify(server.summaries), /secret|sortCatalog/);
      await fleet.post(server.summaries);

      const maps = ['--source-map', fleet.folder];
      const { signatures } = JSON.parse(fleet.run('hangs', '--format', 'json', ...maps));
      t.diagnostic(`the page logged ${JSON.stringify(tookMs)}\n${fleet.run('hangs', ...maps)}`);
      ['sortCatalog', 'decodePosters'].forEach((name, place) => {
        const signature = signatures[place];
        assert.equal(signature.name, name);
        assert.match(signature.file, /planted\/slow\.js$/);
        assert.match(SOURCE_LINES[signature.line - 1], new RegExp(`function ${name}`));
        assert.equal(signature.sources[0], source);
        assert.ok(
          Math.abs(signature.blockedMs / tookMs[name] - 1) < 0.25,
          `${name}: ${signature.blockedMs} ms`,
        );
      });
      const ratio = signatures[0].weight / signatures[1].weight;
      assert.ok(
        Math.abs(ratio / (tookMs.sortCatalog / tookMs.decodePosters) - 1) < 0.3,
        `a ratio of ${ratio}`,
      );
      assert.match(
        fleet.run('hangs', signatures[0].id, ...maps),
        /sortCatalog \(.*slow\.js:4\) {2}<- blamed/,
      );
    } finally {
      await Promise.all([browser.close(), server.close(), fleet.close()]);
    }
  });
}
