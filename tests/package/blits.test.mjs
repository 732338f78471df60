import { test } from 'node:test';
import { openViteApp } from './support/vite-app.mjs';

/** Runs in the page. The screen is complete with the last thing that the renderer draws. */
function logPressAndScreen() {
  addEventListener('keydown', (event) => (window.pressedMs = event.timeStamp), true);
  const { drawElements } = WebGLRenderingContext.prototype;
  WebGLRenderingContext.prototype.drawElements = function (...args) {
    drawElements.apply(this, args);
    window.shownMs = performance.now();
  };
}

test('the Blits example labels and times screens that are drawn on a canvas', async (t) => {
  const app = await openViteApp(t, 'blits', logPressAndScreen);
  await app.receiveSlice({ screen: '/', activity: 'idle' }, 'lag');
  await app.page.keyboard.press('ArrowRight');
  await app.receiveSlice({ screen: '/', activity: 'navigating' }, 'timing.key-to-screen');
  await app.assertScreenChangeIsTimed('/series/:id', 'Backspace');
});
