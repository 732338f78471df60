// `autoContext()` under the real probe, on a simulated clock.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { PluginPage } from '../support/plugin-page.mjs';
import { plain } from '../support/simulated-page.mjs';

async function run({ address, rule, before, options } = {}) {
  const page = new PluginPage(['context'], { address });
  before?.(page);
  let host;
  const reader = { name: 'reader', attach: (given) => (host = given) };
  const started = await page.runWith([page.window.Loopscope.autoContext(rule), reader], options);
  const go = (url) => page.window.history.pushState(null, '', url);
  return { page, go, labels: () => plain(host.context()), ...started };
}

it('names the screen after the route, with ids and typed text folded', async () => {
  for (const [address, screen] of [
    ['https://tv.example/', '/'],
    ['https://tv.example/#/series/48210', '/series/:id'],
    [
      'https://tv.example/app/index.html#!/series/48210/season/2?from=home',
      '/series/:id/season/:id',
    ],
    ['https://tv.example/#home/details/tt0111161', '/home/details/:id'],
    ['https://tv.example/movies/0b9f6c1e-7d2a-4c3b-9e55-1a2b3c4d5e6f/', '/movies/:id'],
    ['https://tv.example/watch/dQwwWgXcQzz?t=4', '/watch/:id'],
    ['https://tv.example/show/the-long-thaw#cast', '/show/:id'],
    ['https://tv.example/browse/my-list', '/browse/my-list'],
    ['https://tv.example/terms-of-use', '/terms-of-use'],
    ['https://tv.example/browse/top10/4k', '/browse/top10/4k'],
    ['https://tv.example/#/search/divorce/lawyer', '/search/:id/:id'],
    ['https://tv.example/#/search?q=divorce', '/search'],
    ['https://tv.example/#/user/ann@example.com', '/user/:id'],
    ['https://tv.example/#access_token=secret&state=1', '/:id'],
    ['https://tv.example/#/genre/%E0%A4%A', '/genre/:id'],
    ['https://tv.example/player.html', '/player.html'],
    ['file:///opt/usr/apps/AbCdEf/res/wgt/index.html', '/'],
    ['file:///opt/usr/apps/AbCdEf/res/wgt/index.html#/settings', '/settings'],
  ]) {
    assert.equal((await run({ address })).labels().screen, screen, address);
  }
});

it('follows pushState, replaceState, the Back key and the hash', async () => {
  const { page, go, labels, summaries, finish } = await run();
  const { window } = page;
  const visit = (url, type) => ((window.location = new URL(url, window.location)), page.emit(type));
  for (const [move, screen] of [
    [() => go('/series/1'), '/series/:id'],
    [() => window.history.replaceState(null, '', '/settings'), '/settings'],
    [() => visit('/', 'popstate'), '/'],
    [() => visit('#/live', 'hashchange'), '/live'],
  ]) {
    move();
    assert.equal(labels().screen, screen);
    await page.idle(1000);
  }
  await finish();
  const settings = summaries[0].slices.find(({ context }) => context.screen === '/settings');
  assert.deepEqual(settings.context, { activity: 'idle', playback: 'none', screen: '/settings' });
  assert.equal(settings.activeMs, 1000);
});

it("uses the app's rule, and the default where that gives nothing or throws", async () => {
  const screen = (route, folded) => {
    if (route === '/broken') throw new Error('a fault of the app');
    return route.startsWith('/show/') ? `show, not ${folded}` : undefined;
  };
  const { go, labels } = await run({ rule: { screen } });
  const names = ['/show/thaw', '/series/7', '/broken'].map((url) => (go(url), labels().screen));
  assert.deepEqual(names, ['show, not /show/thaw', '/series/:id', '/broken']);
});

it('calls all screens past the fiftieth "other"', async () => {
  const { go, labels } = await run();
  const names = Array.from({ length: 60 }, (_, index) => (go(`/title${index}`), labels().screen));
  assert.deepEqual([names[48], names[49]], ['/title48', 'other']);
  go('/title3');
  assert.equal(labels().screen, '/title3');
});

it('leaves a label that the app sets, until the app removes it', async () => {
  const { go, labels, probe } = await run({ options: { context: { screen: 'mine' } } });
  go('/series/1');
  assert.equal(labels().screen, 'mine');
  probe.setContext({ screen: null });
  assert.equal(labels().screen, '/series/:id');
});

it('tells idle, navigating and holding apart, and never reads which key it is', async () => {
  const { page, labels } = await run();
  const seen = [];
  async function step(act, ms) {
    act();
    await page.idle(ms);
    seen.push(labels().activity);
  }
  await step(() => page.press(), 50);
  await step(() => page.press(), 1999);
  await step(() => {}, 2);
  await step(() => page.keyDown(), 500);
  await step(() => page.keyDown({ repeat: true }), 50);
  await step(() => page.emit('keyup'), 500);
  // A remote that repeats without saying so.
  await step(() => page.keyDown(), 80);
  await step(() => page.keyDown(), 80);
  await step(() => {}, 2000);
  const expected =
    'navigating navigating idle navigating holding navigating navigating holding idle';
  assert.deepEqual([seen.join(' '), page.hasReadKey], [expected, undefined]);
});

it('goes back to idle though the app has cleared every timer', async () => {
  const { page, labels } = await run();
  page.press();
  for (const [id, { kind }] of page.device.tasksOf(page)) {
    if (kind === 'timer') page.device.cancel(id);
  }
  await page.idle(10_000);
  assert.equal(labels().activity, 'idle');
});

it('does not take the second event that Blits makes of a press for a held key', async () => {
  const { page, labels } = await run();
  page.keyDown();
  page.keyDown({ isTrusted: false });
  assert.equal(labels().activity, 'navigating');
});

it("follows the video's events, and notices when the element has gone", async () => {
  const { page, go, labels } = await run();
  const video = page.addVideo();
  const after = (type) => (video.fire(type), labels().playback);
  const seen = ['play', 'playing', 'waiting', 'playing', 'pause', 'playing', 'ended'].map(after);
  assert.equal(seen.join(' '), 'buffering playing buffering playing paused playing none');

  after('playing');
  page.videos = [];
  assert.equal(after('pause'), 'none');

  page.videos = [video];
  ['playing', 'pause'].forEach(after);
  page.videos = [];
  go('/home');
  assert.deepEqual([labels().playback, video.listeners], ['none', []]);
});

it('finds a video that is already playing, and ignores sounds', async () => {
  const { page, labels } = await run({ before: (page) => page.addVideo({ paused: false }) });
  const click = page.addVideo({ tagName: 'AUDIO' });
  ['play', 'playing', 'ended'].forEach((type) => click.fire(type));
  assert.equal(labels().playback, 'playing');
});

it('touches the page only while the probe measures, and catches up afterwards', async () => {
  let original;
  const before = (page) => (original = page.window.history.pushState);
  const { page, go, probe, labels, finish } = await run({ before, options: { consent: false } });
  const isWatching = () => [
    page.window.history.pushState !== original,
    page.listeners.some(({ type }) => type === 'keydown'),
  ];
  assert.deepEqual(isWatching(), [false, false]);
  probe.setConsent(true);
  await page.idle(100);
  assert.deepEqual(isWatching(), [true, true]);
  page.setHidden(true);
  assert.deepEqual(isWatching(), [false, false]);
  go('/deep-link');
  page.setHidden(false);
  assert.equal(labels().screen, '/deep-link');
  page.press();
  await finish();
  assert.deepEqual([isWatching(), page.listeners, page.pending], [[false, false], [], []]);
});

it('refuses a wrong option by name, and the probe carries on', async () => {
  for (const [rule, option] of [
    [{ screen: 'home' }, 'autoContext.screen'],
    [{ route: () => 'home' }, 'autoContext.route'],
    [null, 'autoContext'],
  ]) {
    const { errors, probe, labels } = await run({ rule });
    const outcome = [errors.map((error) => error.option), probe.status(), labels()];
    assert.deepEqual(outcome, [[option], 'running', {}]);
  }
});

it('labels a boot from its first moment', async () => {
  const page = new PluginPage(['context'], { address: 'https://tv.example/#/home' });
  const slow = { name: 'slow', boot: (isOn) => isOn && page.block(200) };
  const plugins = [page.window.Loopscope.autoContext(), slow];
  const { summaries, finish } = await page.runWith(plugins, { sampleIntervalMs: 10 });
  await finish();
  const ofBoot = summaries[0].slices.filter(({ context }) => context.boot);
  assert.deepEqual(plain(ofBoot.map(({ context }) => context.screen)), ['/home']);
});
