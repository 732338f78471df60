// The demo app in headless Chromium, driven by its keys.
import assert from 'node:assert/strict';
import { readdir, readFile } from 'node:fs/promises';
import { after, afterEach, beforeEach, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'acorn';
import { serveDemo } from '../../scripts/demo/server.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { assertValidSummary } from '../support/summary.mjs';

const browser = await launchChromium();
after(() => browser.close());

let server, page, summaries, problems;

beforeEach(async () => {
  summaries = [];
  problems = [];
  server = await serveDemo({ port: 0, onSummary: (summary) => summaries.push(summary) });
  page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on(
    'request',
    (request) => request.url().startsWith(server.url) || problems.push(request.url()),
  );
  await page.goto(server.url);
});

afterEach(async () => {
  const seen = [...problems];
  await page.close();
  await server.close();
  assert.deepEqual(seen, []);
});

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function until(condition, what) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(100)) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
  }
}

const shownScreen = () => page.getAttribute('.screen.shown', 'id');
const focusedTitle = () => page.textContent('.screen.shown .card.focused');
/** The cells of one line of the overlay, after its heading. */
const overlayLine = (heading) =>
  page.$$eval(
    '#loopscope-overlay > div',
    (lines, heading) =>
      lines
        .map((line) => [...line.children].map((cell) => cell.textContent))
        .find((cells) => cells[0] === heading)
        ?.slice(1) ?? [],
    heading,
  );
const overlayShows = (heading, pattern) =>
  until(async () => pattern.test((await overlayLine(heading)).join(' ')), `${heading} ${pattern}`);
const openGrid = () => press('ArrowUp', 'ArrowRight', 'Enter');

it('moves between home, grid and player with the keys', async () => {
  assert.equal(await shownScreen(), 'home');
  await openGrid();
  assert.equal(await shownScreen(), 'grid');
  await press('ArrowDown', 'ArrowRight');
  const title = await focusedTitle();
  await press('Enter');
  assert.equal(await shownScreen(), 'player');
  assert.equal(await page.textContent('#player-title'), title);
  await press('Escape');
  assert.equal(await focusedTitle(), title);
  await press('Escape');
  assert.equal(await shownScreen(), 'home');
});

it('goes back on the Back keys of Tizen and webOS', async () => {
  for (const keyCode of [10009, 461]) {
    await press('Enter');
    assert.equal(await shownScreen(), 'player');
    await page.dispatchEvent('body', 'keydown', { keyCode });
    assert.equal(await shownScreen(), 'home');
  }
});

it('scrolls the grid to keep the focus in view', async () => {
  await openGrid();
  await press(...Array(20).fill('ArrowDown'));
  assert.equal(await page.textContent('#grid-position'), '57 of 60');
  await until(async () => {
    const { y, height } = await page.locator('#grid .card.focused').boundingBox();
    return y > 0 && y + height < 720;
  }, 'the last row to scroll in');
});

it('scales to the window', async () => {
  await page.setViewportSize({ width: 640, height: 600 });
  await until(
    async () => (await page.locator('#stage').boundingBox()).width === 640,
    'the stage to shrink',
  );
  assert.deepEqual(await page.locator('#stage').boundingBox(), {
    x: 0,
    y: 120,
    width: 640,
    height: 360,
  });
});

it('sends summaries that say which screen, playback state and activity each sample had', async () => {
  await until(async () => (await overlayLine('lag'))[3] > 0, 'samples on home');
  await press('Enter');
  const expected = [
    { screen: 'home', playback: 'stopped', activity: 'idle', load: 'off' },
    { screen: 'player', playback: 'playing', activity: 'navigating', load: 'off' },
    { screen: 'player', playback: 'playing', activity: 'idle', load: 'off' },
  ];
  const arrived = (labels) =>
    summaries
      .flatMap((summary) => summary.slices)
      .some(
        ({ context, signals }) =>
          signals.lag && Object.keys(labels).every((key) => context[key] === labels[key]),
      );
  await until(() => expected.every(arrived), 'every context to arrive');
  summaries.forEach(assertValidSummary);
});

it('shows added load in the overlay', async () => {
  await press('ArrowUp', ...Array(5).fill('ArrowRight'), 'Enter');
  assert.equal(await page.textContent('#load-control .chosen'), 'Heavy');
  // Heavy load blocks for 400 ms of every 800, which puts the true p90 at 320 ms.
  await until(async () => (await overlayLine('lag'))[1] > 250, 'a long p90');
  await overlayShows('last stall', /ms in added load$/);
});

it('times a change of screen', async () => {
  await overlayShows('Loopscope', /running/);
  await openGrid();
  await overlayShows('screen-change', / 1$/);
});

it('is written in ES5, for old TVs', async () => {
  const folder = new URL('../../www/js/', import.meta.url);
  for (const name of await readdir(folder)) {
    const source = await readFile(new URL(name, folder), 'utf8');
    assert.doesNotThrow(() => parse(source, { ecmaVersion: 5 }), name);
  }
});

it('shows the tier, and drops its animations once it is low', async () => {
  const transition = () =>
    page.$eval(
      '#home-rows',
      (rows) => rows.ownerDocument.defaultView.getComputedStyle(rows).transitionDuration,
    );
  await overlayShows('Loopscope', /high tier/);
  assert.equal(await transition(), '0.25s');
  await page.evaluate('load.set({ name: "test", blockMs: 400, periodMs: 600 })');
  await overlayShows('Loopscope', /low tier/);
  assert.equal(await transition(), '0s');
});
