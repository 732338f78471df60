import { expect } from '@playwright/test';
import { assertBudget } from 'loopscope/testing';
import { test } from './fixtures.mjs';

// A second gives about 100 samples, and p90 needs 200.
const BROWSE_MS = 5000;
const KEY_REPEAT_MS = 100;

test('browsing the home screen keeps the event loop free', async ({ page, finishRecording }) => {
  await page.goto(new URL('../app/index.html', import.meta.url).href);

  const end = Date.now() + BROWSE_MS;
  while (Date.now() < end) await page.keyboard.press('ArrowRight', { delay: KEY_REPEAT_MS });
  // A page that ignored the keys would keep any budget.
  await expect(page.getByRole('listitem').first()).not.toHaveText('Title 1');

  assertBudget(await finishRecording(), { context: { screen: 'home' }, p50: 50, p90: 150 });
});
