// Gives a test `finishRecording`, and the page a `recorder` before any of its own scripts run.
import { test as base } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const script = readFileSync(
  createRequire(import.meta.url).resolve('loopscope/dist/loopscope.testing.min.js'),
  'utf8',
);

export const test = base.extend({
  finishRecording: async ({ page }, use) => {
    await page.addInitScript(`${script}; window.recorder = Loopscope.createRecorder();`);
    await use(() => page.evaluate(() => new Promise(window.recorder.finish)));
  },
});
