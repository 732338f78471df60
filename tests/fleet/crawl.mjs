// Follows every kind of link of a dashboard in Chromium, and checks each page that it comes to.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { openPage } from './support.mjs';

const LOOKS = [
  { colorScheme: 'light', viewport: { width: 1280, height: 800 } },
  { colorScheme: 'dark', viewport: { width: 375, height: 700 } },
];
/** These are there to change the selection. */
const CHANGES_THE_SELECTION = '.chips a, .menu.app a, .mistake a, #no-match a';
/** Links that differ in these lead to pages that are built differently. */
const TELLING_VALUES = ['by', 'signal', 'format'];

/** Pages of one kind have the same parts. */
function kindOf(url) {
  const has = ['id', 'signature', 'only'].filter((name) => url.searchParams.has(name));
  return `${url.pathname} ${has}`;
}

/** There is no end to the addresses, but there is to the ways in which a link changes one. */
function stepOf(from, to, problems) {
  const isNew = ([name, value]) => !from.searchParams.getAll(name).includes(value);
  const describe = ([name, value]) =>
    TELLING_VALUES.includes(name) || problems.has(value) ? `${name}=${value}` : name;
  return `${kindOf(to)} ${[...new Set([...to.searchParams].filter(isNew).map(describe))].sort()}`;
}

/** In the page: where its links and forms lead. */
function readTargets(changesTheSelection) {
  const links = [...document.querySelectorAll('a[href]')].map((link) => ({
    url: link.href,
    written: link.getAttribute('href'),
    keepsSelection: !link.matches(changesTheSelection),
    isDownload: link.hasAttribute('download'),
    isProblem: link.matches('.problems a'),
  }));
  const forms = [...document.forms].map((form) => ({
    url: `${form.action}?${new URLSearchParams(new FormData(form))}`,
    written: form.getAttribute('action'),
    keepsSelection: true,
  }));
  return [...links, ...forms];
}

/** In the page: what is wrong with its layout. */
function readLayout() {
  const root = document.documentElement;
  const labels = [...document.querySelectorAll('svg text')].filter((text) => text.getBBox().width);
  const sizePx = (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
  return {
    overflowPx: root.scrollWidth - root.clientWidth,
    tinyLabels: labels.filter((text) => sizePx(text) < 10).length,
    nonsense: document.body.innerText.match(/\bNaN\b|\binf\b|\bundefined\b/g),
  };
}

/** The page must pass axe-core and fit its window, wide and light as well as narrow and dark. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const { colorScheme, viewport } of LOOKS) {
    await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(viewport)]);
    const where = `${page.url()} (${colorScheme}, ${viewport.width} px)`;
    const violations = await page.evaluate(async () => {
      const { violations } = await globalThis.axe.run({ resultTypes: ['violations'] });
      return violations.map(
        ({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
      );
    });
    assert.deepEqual(violations, [], where);
    const fine = { overflowPx: 0, tinyLabels: 0, nonsense: null };
    assert.deepEqual(await page.evaluate(readLayout), fine, where);
  }
  await page.setViewportSize(LOOKS[0].viewport);
}

function assertSelectionKept(from, to) {
  const lost = (name) => `${to} has lost ${name} of ${from}`;
  const values = (url, name) => url.searchParams.getAll(name);
  for (const name of ['app', 'where']) {
    for (const value of values(from, name)) assert.ok(values(to, name).includes(value), lost(name));
  }
  // A link to one side of a finding can narrow the period, but not widen it.
  const [since, until] = ['since', 'until'].map((name) =>
    [from, to].map((url) => Date.parse(url.searchParams.get(name))),
  );
  assert.ok(isNaN(since[0]) || since[1] >= since[0], lost('since'));
  assert.ok(isNaN(until[0]) || until[1] <= until[0], lost('until'));
}

/**
 * Crawls from `start`, whose folder is the dashboard's. Resolves to the kinds of page that it saw,
 * without that folder. `options` are those of a new page.
 */
export async function crawl(t, browser, start, options) {
  const root = new URL('./', start).href;
  const { page, requests } = await openPage(t, browser, start, options);
  const [queue, steps, kinds, problems] = [[new URL(start)], new Set(), new Set(), new Set()];
  for (const url of queue) {
    await page.goto('about:blank');
    assert.equal((await page.goto(url.href)).status(), 200, url.href);
    const hasAnchor = (id) =>
      !id || document.getElementById(id) || document.querySelector('.notice');
    assert.ok(await page.evaluate(hasAnchor, url.hash.slice(1)), url.href);
    // Each problem's page has parts of its own.
    if (!kinds.has(kindOf(url)) || problems.delete(url.href)) await assertAccessible(page);
    kinds.add(kindOf(url));

    for (const target of await page.evaluate(readTargets, CHANGES_THE_SELECTION)) {
      const to = new URL(target.url);
      assert.ok(to.href.startsWith(root) && !target.written.startsWith('/'), target.written);
      if (target.keepsSelection) assertSelectionKept(url, to);
      if (target.isProblem) problems.add(to.searchParams.get('id'));
      const step = stepOf(url, to, problems);
      if (steps.has(step)) continue;
      steps.add(step);
      if (target.isProblem) problems.add(to.href);
      if (target.isDownload) assert.equal((await page.request.get(to.href)).status(), 200, to.href);
      else queue.push(to);
    }
  }
  const elsewhere = requests.filter((url) => !url.startsWith(root));
  assert.deepEqual(elsewhere, []);
  t.diagnostic(`opened ${queue.length} pages of ${kinds.size} kinds`);
  const folder = new URL(root).pathname;
  return [...kinds].map((kind) => kind.slice(folder.length).trim()).sort();
}

/** What a crawl of a store without summaries comes to. */
export const PLACES = ['', 'distributions', 'sessions'];
/** Of a store with one session that has no plugins. */
export const PAGES_OF_ONE_SESSION = [...PLACES, 'hangs', 'resources', 'sessions id'].sort();
/** Of the synthetic fleet. */
export const ALL_PAGES = [...PAGES_OF_ONE_SESSION, 'hangs signature', 'problem id', 'sides'].sort();

export const SIMULATE = ['simulate', '--sessions', '6000', '--days', '14', '--until', '2026-03-15'];
/** Leaves all of that fleet's problems in view. */
export const SELECTION = '?app=synthetic-tv&since=2026-03-02&where=model!%3DModel+B';
