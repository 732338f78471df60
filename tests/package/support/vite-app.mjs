// Builds an example with Vite against the packed tarball, and opens it in Chromium.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { timingsIn } from '../../support/plugin-page.mjs';
import { openRig } from './app.mjs';
import { installExample, succeed } from './consumer.mjs';

/** Runs in the page. On a busy machine a frame takes far longer than a sixtieth of a second. */
function logFrames() {
  const framesMs = [];
  requestAnimationFrame(function onFrame() {
    framesMs.push(performance.now());
    requestAnimationFrame(onFrame);
  });
  /** The longest of the frames that were under way at some time between these two. */
  window.longestFrameMs = (...times) => {
    const [fromMs, toMs] = times.sort((a, b) => a - b);
    const lengthOf = (beganMs, index) => {
      const endedMs = framesMs[index + 1];
      return beganMs <= toMs && endedMs >= fromMs ? endedMs - beganMs : 0;
    };
    return Math.max(...framesMs.map(lengthOf));
  };
}

export async function openViteApp(t, name, initScript) {
  const folder = await installExample(name);
  const rig = await openRig(t);
  const { page, pages, server, endpoint } = rig;
  await succeed(folder, ['npm', 'run', 'build'], { VITE_LOOPSCOPE_URL: endpoint });
  const assets = readdirSync(join(folder, 'dist/assets'));
  const read = (path) => readFileSync(join(folder, 'dist', path), 'utf8');
  pages['/'] = read('index.html');
  for (const asset of assets) pages[`/assets/${asset}`] = read(`assets/${asset}`);
  // Small, because WebGL is drawn in software here.
  await page.setViewportSize({ width: 320, height: 180 });
  await page.addInitScript(initScript);
  await page.addInitScript(logFrames);
  await page.goto(server.url);

  const flush = () => page.evaluate(() => window.probe.flush());
  /** The first summary with a slice that has these labels, and this signal if one is given. */
  const receiveSlice = (labels, signal) =>
    rig.receive(flush, ({ slices }) =>
      slices.some(
        ({ context, signals }) =>
          Object.entries(labels).every(([key, value]) => context[key] === value) &&
          (!signal || signals[signal]),
      ),
    );

  /** Presses `key`, and resolves to the timings of the change of screen that follows. */
  async function changeScreen(key, screen) {
    server.summaries.length = 0;
    await page.keyboard.press(key);
    return timingsIn([await receiveSlice({ screen }, 'timing.screen-change')]);
  }

  /**
   * Opens `screen` from the first screen, three times, and stays there. The page must log each
   * press as `pressedMs` and the screen as `shownMs`.
   */
  async function assertScreenChangeIsTimed(screen, backKey) {
    for (let visit = 0; visit < 3; visit++) {
      if (visit > 0) await changeScreen(backKey, '/');
      const timings = await changeScreen('Enter', screen);
      const truthMs = await page.evaluate(() => window.shownMs - window.pressedMs);
      const [readMs] = timings['screen-change'];
      const frameMs = await page.evaluate(
        (readMs) => window.longestFrameMs(window.shownMs, window.pressedMs + readMs),
        readMs,
      );
      const figures =
        `the page logged ${truthMs.toFixed(0)} ms with a frame of ${frameMs.toFixed(0)} ms, ` +
        `and the probe ${readMs} ms`;
      t.diagnostic(figures);
      assert.ok(truthMs > 250, 'the screen is not slow');
      assert.deepEqual(timings['key-to-screen'], [readMs]);
      assert.ok(Math.abs(readMs - truthMs) <= Math.max(0.15 * truthMs, 2 * frameMs), figures);
    }
  }

  const source = readdirSync(join(folder, 'src')).map((file) => read(`../src/${file}`));
  assert.doesNotMatch(source.join(), /setContext/);
  return { ...rig, assets, receiveSlice, assertScreenChangeIsTimed };
}
