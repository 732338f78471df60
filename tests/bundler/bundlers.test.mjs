// The plugin in each bundler: what it builds runs, and its stacks lead back to the source.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, it } from 'node:test';
import { runInNewContext } from 'node:vm';
import { stacksOf } from '../support/hangs.mjs';
import { readPage } from '../docs/support/pages.mjs';
import { BUNDLERS, createProject, importVite } from './support/builds.mjs';
import { fromBundler, fromRoot, fromTests, plugins } from './support/packages.mjs';
import { FILES, summariesFrom } from './support/small-app.mjs';

const { parse } = fromRoot('acorn');
const { originalPositionFor, TraceMap } = fromTests('@jridgewell/trace-mapping');
const DIST = new URL('../../dist/', import.meta.url);

const read = (root, name) => readFileSync(join(root, 'dist', name), 'utf8');
const countCheckpoints = (code) => code.match(/__lscp\(\d/g)?.length ?? 0;

async function build(bundler, ...args) {
  const root = createProject(FILES);
  await BUNDLERS[bundler](root, ...args);
  return root;
}

async function stacksFrom(code) {
  return stacksOf(await summariesFrom(code)).filter(({ source }) => source === 'checkpoint');
}

/** Follows docs/source-maps.md, with another library than the command's. */
function resolve(map, { line, column }) {
  const traced = new TraceMap(map);
  const place = originalPositionFor(traced, { line, column: column - 1 });
  const functions = map.x_loopscope.functions[traced.resolvedSources.indexOf(place.source)];
  const found = functions.findLast(
    ([first, , last]) => first < place.line && place.line <= last + 1,
  );
  return `${found[4]} ${/src\/.*/.exec(place.source)}:${place.line}`;
}

async function assertResolves(code, map) {
  const stacks = await stacksFrom(code);
  const blamed = stacks.map(({ frames, blame }) => frames[blame]);
  assert.deepEqual(
    blamed.map((frame) => resolve(map, frame)),
    ['parseCatalog src/catalog.js:5'],
  );
  assert.equal(blamed[0].debugId, map.debugId);
  assert.equal(stacks[0].blockedMs, 300);
}

async function startCollector(t, status) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push([method, url, headers.authorization, await text(request)]);
    response.writeHead(status).end('the token is wrong');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

for (const bundler of Object.keys(BUNDLERS)) {
  describe(bundler, () => {
    it('ties a stall to its line and its script to its map, whatever the URL', async () => {
      const root = await build(bundler);
      const [code, map] = [read(root, 'app.js'), JSON.parse(read(root, 'app.js.map'))];
      await assertResolves(code, map);
      assert.match(map.debugId, /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
      assert.match(code, RegExp(`//# debugId=${map.debugId}\n//# sourceMappingURL=app.js.map\n?$`));
      const lengths = code.split('\n').map((line) => line.length + 1);
      assert.deepEqual(map.x_loopscope.lineLengths.slice(0, 2), lengths.slice(0, 2));
      assert.equal(read(await build(bundler), 'app.js'), code, 'the build is reproducible');
    });

    it("keeps the plugin's frames out of a stack when it is minified with the app", async () => {
      const root = createProject({
        ...FILES,
        'node_modules/loopscope/index.js': readFileSync(new URL('esm/hangs.js', DIST), 'utf8'),
        'src/main.js': `import { hangs, span } from 'loopscope';
          import { parseCatalog } from './catalog.js';
          Loopscope.hangs = hangs;
          register(function drawHome() {
            span('first', parseCatalog.bind(null, 100));
            parseCatalog(0);
          });`,
      });
      await BUNDLERS[bundler](root);
      const map = JSON.parse(read(root, 'app.js.map'));
      const [{ frames }] = await stacksFrom(read(root, 'app.js'));
      assert.deepEqual(
        frames.filter(({ debugId }) => debugId).map((frame) => resolve(map, frame)),
        ['drawHome src/main.js:5', 'parseCatalog src/catalog.js:5'],
      );
    });

    it('keeps an inline map right', async () => {
      const code = read(await build(bundler, {}, 'inline'), 'app.js');
      await assertResolves(code, JSON.parse(Buffer.from(code.split('base64,').at(-1), 'base64')));
    });

    it('gives a script that runs without a probe, in a Worker and on a server', async () => {
      const code = read(await build(bundler, undefined, false), 'app.js');
      // Vite cannot build for ES5 by itself.
      if (bundler !== 'vite') parse(code, { ecmaVersion: 5 });
      for (const setUp of ['var window = this, self = this', 'var self = this', '']) {
        const results = [];
        const register = (drawHome) => results.push(...drawHome());
        runInNewContext(`${setUp};${code}`, { block() {}, register });
        assert.deepEqual(results, [101, 201]);
      }
    });

    it('leaves dependencies alone unless asked, and excluded files', async () => {
      const counts = [];
      for (const options of [{}, { dependencies: ['library'] }, { exclude: /catalog/ }]) {
        counts.push(countCheckpoints(read(await build(bundler, options, false), 'app.js')));
      }
      assert.deepEqual(counts, [2, 3, 1]);
    });

    it('uploads the map, and fails the build if it is refused or there is none', async (t) => {
      const [working, refusing] = [await startCollector(t, 204), await startCollector(t, 401)];
      const upload = { app: 'tv/app', version: '1.0 #2', token: 'secret\n' };
      const to = ({ url }) => ({ upload: { ...upload, collector: `${url}/v1/summaries` } });
      const root = await build(bundler, to(working));
      const path = '/v1/apps/tv%2Fapp/versions/1.0%20%232/sourceMaps/app.js';
      assert.deepEqual(working.requests, [
        ['PUT', path, 'Bearer secret', read(root, 'app.js.map')],
      ]);
      await assert.rejects(build(bundler, to(refusing)), /answered 401: the token is wrong/);
      await assert.rejects(build(bundler, to(working), false), /Turn on the bundler's source maps/);
    });
  });
}

for (const bundler of ['webpack4', 'webpack5']) {
  it(`${bundler} joins the map of an earlier loader to its own`, async () => {
    const swc = JSON.stringify(fromRoot.resolve('@swc/core'));
    const root = createProject({
      ...FILES,
      'loader.js': `module.exports = function (source) {
        const settings = { sourceFileName: this.resourcePath, sourceMaps: true, swcrc: false };
        const { code, map } = require(${swc}).transformSync(source, settings);
        this.callback(null, code, JSON.parse(map));
      };`,
    });
    const module = { rules: [{ test: /src.\w+\.js$/, loader: join(root, 'loader.js') }] };
    await BUNDLERS[bundler](root, {}, true, { module });
    await assertResolves(read(root, 'app.js'), JSON.parse(read(root, 'app.js.map')));
  });
}

it('changes the output of esbuild also where it is not written', async () => {
  const { outputFiles } = await BUNDLERS.esbuild(createProject(FILES), {}, true, { write: false });
  const [map, script] = outputFiles.map((file) => file.text);
  await assertResolves(script, JSON.parse(map));
});

it("builds with the manual's configurations for Vite", async () => {
  const configs = readPage('docs/bundler.md').blocks.filter(({ code }) => /^.. vite/.test(code));
  assert.equal(configs.length, 2);
  for (const { code } of configs) {
    const root = createProject({
      ...FILES,
      'index.html': '<script type="module" src="/src/main.js"></script>',
      // Its collector does not exist.
      'vite.config.mjs': code.replace('process.env.CI', 'false'),
    });
    const bundler = dirname(fromBundler.resolve('./package.json'));
    symlinkSync(bundler, join(root, 'node_modules/loopscope-bundler'));
    await (await importVite()).build({ root, logLevel: 'silent' });
    const [script, map] = readdirSync(join(root, 'dist/assets')).map((name) =>
      read(root, `assets/${name}`),
    );
    assert.ok(script.includes(`//# debugId=${JSON.parse(map).debugId}`));
    assert.equal(countCheckpoints(script), 2);
  }
});

it('keeps a script strict, its first line first, and an id that it already has', () => {
  const { stampScript } = fromBundler('./src/debug-ids.js');
  const id = '85314830-023f-4cf1-a267-535f4e37bb17';
  const body = `/*! licence */\n'use strict';(function () { return typeof this })()`;
  const original = `#!/usr/bin/env node\n${body}\n//# debugId=${id}\n`;
  const { code, map } = stampScript(original, '{"sources":[],"mappings":"A;B"}', () => true);
  assert.equal(runInNewContext(code), 'undefined');
  assert.deepEqual([JSON.parse(map).mappings, JSON.parse(map).debugId], ['A;;B', id]);
  assert.equal(code.match(/debugId=/g).length, 1);
});

it('names a wrong option', () => {
  const upload = { app: 'tv', version: '1' };
  for (const [options, message] of [
    [{ dependency: true }, /"dependency" in the options must be one of dependencies, exclude/],
    [{ dependencies: 'react' }, /dependencies must be true or package names/],
    [{ exclude: '*.js' }, /exclude must be a regular expression/],
    [{ upload }, /upload must be given either `collector` or `store`/],
    [{ upload: { ...upload, version: undefined, store: 'a.db' } }, /upload.version must be/],
    [{ upload: { ...upload, collector: 'localhost:8787' } }, /must be an http or https URL/],
  ]) {
    for (const plugin of Object.values(plugins)) assert.throws(() => plugin(options), message);
  }
});
