import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openViteApp } from './support/vite-app.mjs';

/** Runs in the page. The browser itself says when it put the series' heading on the screen. */
function logPressAndScreen() {
  addEventListener('keydown', (event) => (window.pressedMs = event.timeStamp), true);
  new PerformanceObserver((list) => (window.shownMs = list.getEntries()[0].renderTime)).observe({
    type: 'element',
  });
}

test('the React example labels and times its screens, keys and video', async (t) => {
  const app = await openViteApp(t, 'vite-react', logPressAndScreen);
  const { page, server, receiveSlice } = app;
  assert.match(app.assets.join(), /^[^,]+\.js$/, 'there is no wasm file');

  const summary = await receiveSlice({ screen: '/', playback: 'none', activity: 'idle' }, 'lag');
  const expected = { name: 'vite-react-example', version: '1.0.0', env: 'production' };
  assert.deepEqual([summary.app, summary.probe.engine], [expected, 'wasm']);
  await page.keyboard.press('ArrowRight');
  await receiveSlice({ screen: '/', activity: 'navigating' }, 'timing.navigation-frame');
  await receiveSlice({ screen: '/' }, 'timing.key-to-screen');

  await app.assertScreenChangeIsTimed('/series/:id', 'Escape');

  await page.keyboard.press('Enter');
  await receiveSlice({ screen: '/watch/:id' }, 'timing.video-start');
  await receiveSlice({ screen: '/watch/:id', playback: 'playing', activity: 'idle' });
  await page.keyboard.press('Enter');
  await receiveSlice({ screen: '/watch/:id', playback: 'paused' });
  assert.equal(new Set(server.summaries.map(({ session }) => session)).size, 1);
});
