// The command, the API and the page, on evidence written for the purpose.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, it } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import { openPage, startFleet, summaryOf } from './support.mjs';

const MARKUP = '<script>alert(1)</script>;\u001b[2J\uffff 12';
let fleet, browser;

const stack = (frames, blockedMs, context = {}) => ({
  source: 'callback',
  frames,
  blame: frames.length - 1,
  context,
  blockedMs,
  count: 1,
  longestMs: blockedMs,
});
const summary = (app, hangs) => ({
  ...summaryOf({ device: { model: 'M1' } }),
  app,
  plugins: { hangs },
});
const ranking = (...args) => JSON.parse(fleet.run('hangs', '--format', 'json', ...args));

function release(version, hash, times) {
  const frames = Object.keys(times).map((name) => ({
    name,
    url: `https://tv.example/main.${hash}.js`,
  }));
  const stacks = Object.values(times).map((ms, index) =>
    stack([index], ms, { screen: index ? 'home' : 'grid' }),
  );
  return summary({ name: 'tv', version }, { v: 1, frames, stacks, otherMs: 0 });
}

before(async () => {
  [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
  const odd = { name: 'odd', version: '1' };
  const wrong = [
    stack([9], 5),
    stack([1], 5),
    stack(Array(5000).fill(0), 5),
    stack([0], 4e9),
    stack([0], -1),
    null,
  ];
  await fleet.post([
    release('1.9.0', '3fa9c1d2', { layOut: 100, parse: 600, paint: 100 }),
    release('1.10.0', '77b0e4aa', { layOut: 400, parse: 300, decode: 200, paint: 100 }),
    ...[7, [], { v: 2 }, { v: 1, frames: {}, stacks: [] }].map((hangs) => summary(odd, hangs)),
    summary(odd, {
      v: 1,
      frames: [{ name: MARKUP }, 3],
      stacks: [...wrong, { ...stack([0], 5), blame: 4 }, stack([0], 70)],
    }),
  ]);
});
after(() => Promise.all([fleet.close(), browser.close()]));

it('weighs the latest version and follows its signatures through a change of file name', () => {
  const { version, signatures } = ranking('--app', 'tv');
  assert.equal(version, '1.10.0');
  assert.deepEqual(
    signatures.map(({ name, weight, trend }) => `${name} ${weight} ${trend}`),
    ['layOut 0.4 up', 'parse 0.3 down', 'decode 0.2 new', 'paint 0.1 steady'],
  );
});

it('filters by context, and takes an earlier version', () => {
  const { signatures } = ranking(
    '--where',
    'app=tv',
    '--where',
    'context.screen=grid',
    '--version',
    '1.9.0',
  );
  assert.deepEqual(
    signatures.map(({ name, blockedMs, trend }) => [name, blockedMs, trend]),
    [['layOut', 100, 'unknown']],
  );
});

it('says what is wrong with a request', () => {
  assert.throws(() => fleet.run('hangs'), /choose an app/);
  assert.throws(() => fleet.run('hangs', 'nothing', '--app', 'tv'), /has no signature/);
  assert.throws(
    () => fleet.run('hangs', '--source-map', join(fleet.folder, 'none.map')),
    /as a source map/,
  );
});

it('skips evidence of the wrong shape', () => {
  const { blockedMs, unreadableWindows, total } = ranking('--app', 'odd');
  assert.deepEqual(
    { blockedMs, unreadableWindows, total },
    { blockedMs: 70, unreadableWindows: 4, total: 1 },
  );
});

it('keeps names as text in the terminal, the flame graph and the page', async (t) => {
  const path = join(fleet.folder, 'flame.svg');
  assert.ok(!fleet.run('hangs', '--app', 'odd', '--flamegraph', path).includes('\u001b'));
  assert.match(readFileSync(path, 'utf8'), /&lt;script&gt;alert.* \(70 ms, 100/);
  const { page, follow, texts } = await openPage(t, browser, `${fleet.url}hangs?app=odd`);
  assert.match((await texts('.flame text'))[0], /^<script>alert/);
  await follow(page.locator('tbody a'));
  assert.match((await texts('.calls code'))[0], /^<script>alert/);
  assert.ok((await texts('td')).includes('M1'));
});

it('serves signatures that link to their logs', async () => {
  const get = (path) => fetch(new URL(path, fleet.url));
  const path = '/v1/apps/tv/versions/1.10.0/diagnosticSignatures';
  const { data, meta } = await (await get(`${path}?limit=1`)).json();
  assert.deepEqual(
    [data.length, meta.paging.total, data[0].attributes.insight.direction],
    [1, 4, 'UP'],
  );
  const { productData } = await (await get(data[0].relationships.logs.links.related)).json();
  const [{ diagnosticMetaData, callStackTree }] = productData[0].diagnosticLogs;
  assert.equal(diagnosticMetaData.deviceType, 'M1');
  assert.equal(callStackTree[0].callStacks[0].callStackRootFrames[0].symbolName, 'layOut');
  const wrong = [
    `${path}/000000000000/logs`,
    `${path}?limit=0`,
    `${path}?where=what`,
    '/hangs?since=x',
  ];
  assert.deepEqual(
    await Promise.all(wrong.map(async (each) => (await get(each)).status)),
    [404, 400, 400, 400],
  );
});
