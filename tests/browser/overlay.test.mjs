// `overlay()` in Chromium: what it shows, and that the app never notices it.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';

const PANEL = '#loopscope-overlay';
const scripts = ['', 'overlay.', 'hangs.', 'interactions.'].map(
  (name) => `<script src="/dist/loopscope.${name}min.js"></script>`,
);
const body = `<!doctype html>
  <button autofocus style="position:fixed;inset:0;width:100%;height:100%"></button>${scripts.join('')}`;
const headers = { 'Content-Security-Policy': "style-src-elem 'none'" };
const server = await startServer({ pages: { '/': { body, headers } } });
const browser = await launchChromium();
after(() => Promise.all([browser.close(), server.close()]));

async function open(t, options, overlayOptions) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  t.after(() => page.close());
  await page.goto(server.url);
  await page.evaluate(
    ([options, overlayOptions]) => {
      window.errors = [];
      window.probe = Loopscope.start({
        app: { name: 'tv-app', version: '1.0.0' },
        sink: () => {
          if (window.isOffline) throw new Error('no network');
        },
        sampleIntervalMs: 20,
        plugins: [Loopscope.overlay(overlayOptions), Loopscope.hangs(), Loopscope.interactions()],
        onError: (error) => window.errors.push(error.option),
        ...options,
      });
      return new Promise(window.probe.ready);
    },
    [options, overlayOptions],
  );
  const shows = (text) => page.locator(`${PANEL} > div`, { hasText: text }).waitFor();
  return { page, shows };
}

it('shows the context, the figures, the last stall and the state of delivery', async (t) => {
  const { page, shows } = await open(t, { context: { screen: '<img src=x>' } });
  await shows(/running, high tier/);
  await shows(/^screen<img src=x>$/);
  await shows(/^lag[\d.]+$/);
  await page.evaluate(() => {
    window.probe.record('open-details', 120);
    for (const ms of [16, 17, 17, 50]) window.probe.record('navigation-frame', ms);
    Loopscope.span('sort titles', () => {
      for (const endMs = performance.now() + 300; performance.now() < endMs;);
    });
  });
  await shows(/^open-details1201201201$/);
  await shows(/^late frames25% of 4$/);
  await shows(/^last stall\d+ ms in sort titles$/);
  await page.evaluate(() => window.probe.flush());
  await shows(/^summaries1 delivered, 0 waiting, 0 lost$/);
  await shows(/^open-details120/);
  await page.evaluate(() => ((window.isOffline = true), window.probe.flush()));
  await shows(/1 waiting, 0 lost: .*no network/);
});

it('is legible, inside the safe area, takes no focus or click, and is not timed', async (t) => {
  const { page, shows } = await open(t, {}, { corner: 'bottom-left' });
  await shows(/running/);
  const facts = await page.evaluate((selector) => {
    const panel = document.querySelector(selector);
    const { left, top, bottom } = panel.getBoundingClientRect();
    return {
      fontSize: getComputedStyle(panel).fontSize,
      corner: [left, bottom].map(Math.round),
      under: document.elementFromPoint(left + 20, top + 20).tagName,
      focused: document.activeElement.tagName,
    };
  }, PANEL);
  const expected = { fontSize: '27px', corner: [96, 1026], under: 'BUTTON', focused: 'BUTTON' };
  assert.deepEqual(facts, expected);

  // Presses that change nothing, for longer than the overlay takes to draw itself again.
  for (let press = 0; press < 8; press++) await page.keyboard.press('ArrowDown', { delay: 200 });
  await shows(/^late frames/);
  assert.doesNotMatch(await page.textContent(PANEL), /key-to-screen/);
});

it('says why nothing is measured, and goes when the probe stops', async (t) => {
  const { page, shows } = await open(t, { consent: false });
  await shows(/no-consent/);
  await shows(/^lagno samples yet$/);
  await shows(/^summariesnone are sent$/);
  await page.evaluate(() => window.probe.stop());
  assert.equal(await page.locator(PANEL).count(), 0);
});

it('refuses a corner that it does not know', async (t) => {
  const { page } = await open(t, {}, { corner: 'middle' });
  assert.deepEqual(await page.evaluate(() => window.errors), ['overlay.corner']);
});
