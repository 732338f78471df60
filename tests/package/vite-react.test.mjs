import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openRig } from './support/app.mjs';
import { installExample, succeed } from './support/consumer.mjs';

test('the Vite and React example builds with no wasm file and reports screen, playback and activity', async (t) => {
  const folder = await installExample('vite-react');
  const { page, pages, server, endpoint, receive } = await openRig(t);
  await succeed(folder, ['npm', 'run', 'build'], { VITE_LOOPSCOPE_URL: endpoint });
  const assets = readdirSync(join(folder, 'dist/assets'));
  assert.match(assets.join(), /^[^,]+\.js$/);
  pages['/'] = readFileSync(join(folder, 'dist/index.html'), 'utf8');
  pages[`/assets/${assets[0]}`] = readFileSync(join(folder, 'dist/assets', assets[0]), 'utf8');

  const flush = () => page.evaluate(() => window.probe.flush());
  const has = (labels) => (summary) =>
    summary.slices.some(({ context }) =>
      Object.entries(labels).every(([key, value]) => context[key] === value),
    );
  const pressAndFlush = () => page.keyboard.press('ArrowRight').then(flush);

  await page.goto(server.url);
  const summary = await receive(flush);
  assert.deepEqual(summary.app, {
    name: 'vite-react-example',
    version: '1.0.0',
    env: 'production',
  });
  assert.equal(summary.probe.engine, 'wasm');
  await receive(flush, has({ screen: 'home', playback: 'none', activity: 'idle' }));
  await receive(pressAndFlush, has({ screen: 'home', playback: 'none', activity: 'navigating' }));
  await page.keyboard.press('Enter');
  await receive(flush, has({ screen: 'player', playback: 'playing', activity: 'idle' }));
  await page.keyboard.press('Enter');
  await receive(flush, has({ screen: 'player', playback: 'paused' }));
  assert.equal(new Set(server.summaries.map(({ session }) => session)).size, 1);
});
