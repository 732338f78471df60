// The demo app in headless Chromium, driven by keys and clicks, with no collector.
import assert from 'node:assert/strict';
import { after, afterEach, beforeEach, it } from 'node:test';
import { parse } from 'acorn';
import { serveDemo } from '../../scripts/demo/server.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { assertValidSummary } from '../support/summary.mjs';
import { until } from './until.mjs';

const browser = await launchChromium();
after(() => browser.close());

let server, page, summaries, problems;

beforeEach(async () => {
  summaries = [];
  problems = [];
  server = await serveDemo({ port: 0, onSummary: (summary) => summaries.push(summary) });
  page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.on('pageerror', (error) => problems.push(error.message));
  // With no collector, sending fails, and says so.
  page.on('console', (message) => {
    if (message.type() === 'error' && !/503/.test(message.text())) problems.push(message.text());
  });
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

const shownScreen = () => page.getAttribute('.screen.shown', 'id');
const isVisible = (selector) => page.isVisible(selector);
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

it('takes clicks, the wheel and the Back button of the browser', async () => {
  await page.click('#grid-tab');
  await page.mouse.wheel(0, 100);
  await until(async () => (await page.textContent('#grid-position')) === '5 of 60', 'the wheel');
  await page.click('#grid .card >> nth=2');
  assert.equal(await page.textContent('#player-title'), 'Hollow Signals');
  await page.click('#player-state.playing');
  await page.waitForSelector('#player-state.paused');
  await until(() => page.$eval('video', (video) => video.duration > 0), 'the length of the film');
  await page.click('#player-track');
  await until(async () => (await page.textContent('#player-elapsed')) === '0:10', 'the seek');
  await page.click('#player-back');
  assert.deepEqual([await shownScreen(), await focusedTitle()], ['grid', 'Hollow Signals']);
  await page.goBack();
  await page.waitForSelector('#player.shown');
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
    { screen: '/home', playback: 'none', activity: 'idle', load: 'off' },
    { screen: '/watch/:id', activity: 'navigating', load: 'off' },
    { screen: '/watch/:id', playback: 'playing', activity: 'idle', load: 'off' },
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
  await press('ArrowUp', ...Array(7).fill('ArrowRight'), 'Enter');
  assert.equal(await page.textContent('#load-control .chosen'), 'Heavy');
  // Heavy load blocks for 400 ms of every 800, which puts the true p90 at 320 ms.
  await until(async () => (await overlayLine('lag'))[1] > 250, 'a long p90');
  await overlayShows('last stall', /ms in rankRecommendations$/);
});

it('times a change of screen', async () => {
  await overlayShows('Loopscope', /running/);
  await openGrid();
  await overlayShows('screen-change', / 1$/);
});

it('is built as ES5, for old TVs', async () => {
  const script = await (await fetch(`${server.url}app.js`)).text();
  assert.doesNotThrow(() => parse(script, { ecmaVersion: 5 }));
});

it('says what a lowered tier did, keeps it over a reload, and resets it', async () => {
  const transition = () =>
    page.$eval(
      '#home-rows',
      (rows) => rows.ownerDocument.defaultView.getComputedStyle(rows).transitionDuration,
    );
  await overlayShows('Loopscope', /high tier/);
  assert.equal(await transition(), '0.25s');
  assert.deepEqual(await Promise.all(['#tier', '#reset-tier'].map(isVisible)), [false, false]);
  await page.click('text=Heavy');
  await overlayShows('Loopscope', /low tier/);
  await page.reload();
  assert.equal(await transition(), '0s');
  assert.match(await page.textContent('#tier'), /to low.*animations and its backdrop.*Reset tier/);
  await Promise.all([page.waitForEvent('load'), page.click('#reset-tier')]);
  assert.deepEqual([await transition(), await isVisible('#tier')], ['0.25s', false]);
});
