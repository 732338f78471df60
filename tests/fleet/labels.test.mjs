// The dashboard of a store that is empty, or whose labels are odd or hostile.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../support/chromium.mjs';
import { openPage, startFleet, summaryOf } from './support.mjs';

const HOSTILE = [
  '<script>alert(1)</script>',
  '"><img src=x onerror=alert(1)>',
  "</text></svg><iframe>' autofocus onfocus='alert(1)",
  'javascript:alert(1)',
  'a&by=b#c%20+d,e!=f',
  'a*',
  'a\\*',
  'テレビ &amp;',
];

const browser = await launchChromium();
after(() => browser.close());

async function fleetFor(t) {
  const fleet = await startFleet();
  t.after(() => fleet.close());
  return fleet;
}

it('shows how to send the first summary, and then that summary', async (t) => {
  const fleet = await fleetFor(t);
  const { page, texts } = await openPage(t, browser, fleet.url);
  assert.ok((await texts('pre'))[0].includes(`httpSink('${fleet.summariesUrl}')`));
  await fleet.post([summaryOf({})]);
  await page.goto(`${fleet.url}distributions`);
  assert.deepEqual(await texts('h1'), ['Distribution of lag']);
  assert.deepEqual(await texts('.synthetic'), []);
  assert.doesNotMatch(await page.content(), /NaN|\binf\b/);
});

it('drills down into exactly the group that was clicked, however odd or missing its label', async (t) => {
  const fleet = await fleetFor(t);
  await fleet.post([...HOSTILE, undefined].map((model) => summaryOf({ device: { model } })));
  const { page, texts, follow } = await openPage(t, browser, `${fleet.url}distributions`);
  for (const label of [...HOSTILE, '(none)']) {
    await follow(page.locator('#groups').getByRole('link', { name: label, exact: true }));
    await follow(page.getByRole('button', { name: 'Apply' }));
    await follow(page.getByLabel('Group by').getByRole('link', { name: 'model', exact: true }));
    assert.deepEqual(await texts('#groups h3'), [label]);
    await follow(page.locator('.chips a'));
  }
});

it('keeps hostile labels as text in every view and in the file', async (t) => {
  const fleet = await fleetFor(t);
  const [key, value] = ['<iframe>', HOSTILE[1]];
  const slices = [
    { context: { [key]: value }, lagMs: Array(200).fill(2) },
    { context: {}, lagMs: Array(200).fill(200) },
  ];
  await fleet.post(
    HOSTILE.map((model) => summaryOf({ device: { model }, tags: { [key]: model }, slices })),
  );
  const file = join(fleet.folder, 'report.html');
  fleet.run('report', '--format', 'html', '--output', file);
  const served = (...parameters) => `${fleet.url}distributions?${new URLSearchParams(parameters)}`;
  const views = [
    [served(), `${key}=${value}`],
    [pathToFileURL(file).href, `${key}=${value}`],
    [
      served(['by', `tags.${key}`], ...HOSTILE.slice(0, 4).map((label) => ['only', label])),
      HOSTILE[2],
    ],
    [`${fleet.url}sessions`, HOSTILE[0]],
    [`${fleet.url}sessions?id=${encodeURIComponent(HOSTILE[1])}`, HOSTILE[1]],
    [served(['since', HOSTILE[0]], ['where', value]), HOSTILE[0]],
  ];
  for (const [url, text] of views) {
    const { page } = await openPage(t, browser, url);
    assert.ok((await page.textContent('main')).includes(text), url);
    assert.equal(
      await page.locator('body script, img, iframe, [onfocus], a[href^="javascript"]').count(),
      0,
      url,
    );
  }
  const { headers } = await fetch(served());
  assert.match(headers.get('content-security-policy'), /^default-src 'none'; style-src 'self';/);
  assert.equal(headers.get('x-content-type-options'), 'nosniff');
});
