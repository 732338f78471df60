// `interactions()` under the real probe, on a simulated clock with a frame every 16 ms.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertReads, PluginPage } from '../support/plugin-page.mjs';

async function run(options) {
  const page = new PluginPage(['interactions']);
  const plugin = page.window.Loopscope.interactions(options);
  const started = await page.runWith([plugin], { context: { screen: 'home' } });
  return { page, plugin, ...started };
}

/** The timings of one press, to which the page does `respond`. */
async function timePress(respond, options) {
  const rig = await run(options);
  rig.page.press();
  respond(rig);
  await rig.page.idle(8000);
  return rig.finish();
}

it('times a press to the frame that shows its change, from when the key went down', async () => {
  const { page, finish } = await run();
  await page.idle(160);
  page.press({ timeStamp: page.window.performance.now() - 32 });
  page.block(40);
  page.edit(page.element());
  await page.idle(2000);
  assertReads((await finish())['key-to-screen'], [32 + 48]);
});

it('counts work in later tasks', async () => {
  const timings = await timePress(({ page }) => {
    page.edit(page.element());
    page.after(300, page.addElement);
  });
  assertReads(timings['key-to-screen'], [304]);
  assert.equal(timings['screen-change'], undefined);
});

it('waits past the quiet time for as long as the thread has work queued', async () => {
  const sliced = await timePress(({ page }) => page.workInSlices(2000, page.addElement));
  assertReads(sliced['key-to-screen'], [2016]);
  const blocked = await timePress(({ page }) => {
    page.edit(page.element());
    page.after(100, () => (page.block(1900), page.after(0, page.addElement)));
  });
  assertReads(blocked['key-to-screen'], [2016]);
});

it('leaves out what changes after the quiet time', async () => {
  const respond = ({ page }) => (page.addElement(), page.after(792, page.addElement));
  assertReads((await timePress(respond))['key-to-screen'], [16]);
  assertReads((await timePress(respond, { quietMs: 1000 }))['key-to-screen'], [800]);
});

it('records nothing for a press that changes nothing, or only what is ignored', async () => {
  const timings = await timePress(({ page }) => {
    const parentNode = page.element({ attributes: ['data-loopscope-ignore'] });
    page.addElement(page.element({ parentNode }));
    page.addElement(page.window.document.head);
  });
  assert.equal(timings['key-to-screen'], undefined);
});

for (const periodMs of [16, 250, 1000]) {
  it(`does not wait for a clock or a progress bar that ticks every ${periodMs} ms`, async () => {
    const timings = await timePress(({ page }) => {
      const clock = page.element();
      const tick = () => (page.edit(clock), page.after(periodMs, tick));
      page.after(200, tick);
      page.after(90, page.addElement);
    });
    assertReads(timings['key-to-screen'], [96]);
  });
}

it('counts an element that goes from loading to shown', async () => {
  const timings = await timePress(({ page }) => {
    const screen = page.element();
    page.after(60, () => page.edit(screen));
    page.after(300, () => page.edit(screen));
  });
  assertReads(timings['key-to-screen'], [304]);
});

it('gives no figure for a page that never goes quiet, and stops watching it', async () => {
  const { page, finish } = await run();
  const churn = () => (page.addElement(), page.after(200, churn));
  page.press();
  churn();
  await page.idle(32_000);
  assert.equal(page.observers.size, 0);
  assert.equal((await finish())['key-to-screen'], undefined);
});

it('times a screen change from the press that caused it, under the new screen', async () => {
  const { page, probe, summaries, finish } = await run();
  page.press();
  page.after(50, () => probe.setContext({ screen: 'details' }));
  page.after(900, page.addElement);
  await page.idle(4000);
  const timings = await finish();
  assertReads(timings['screen-change'], [912]);
  assertReads(timings['key-to-screen'], [912]);
  const slice = summaries[0].slices.find(({ signals }) => signals['timing.screen-change']);
  assert.equal(slice.context.screen, 'details');
});

it('times a screen change that no press caused, and no other change of context', async () => {
  const { page, probe, finish } = await run();
  for (const change of [{ screen: 'next-episode' }, { row: 2 }]) {
    probe.setContext(change);
    page.after(90, page.addElement);
    await page.idle(3200);
  }
  assert.deepEqual(await finish(), { 'screen-change': [96] });
});

it('waits for a screen that is aria-busy, though the viewer presses again', async () => {
  const timings = await timePress(({ page, probe }) => {
    probe.setContext({ screen: 'details' });
    page.isAriaBusy = true;
    page.addElement();
    page.after(1500, () => page.press());
    page.after(3000, () => ((page.isAriaBusy = false), page.addElement()));
  });
  assertReads(timings['screen-change'], [3008]);
});

it('does not charge the next screen for one that the viewer gave up on', async () => {
  const timings = await timePress(({ page, probe }) => {
    probe.setContext({ screen: 'details' });
    page.isAriaBusy = true;
    page.addElement();
    page.after(1600, () => {
      page.press();
      page.isAriaBusy = false;
      probe.setContext({ screen: 'home' });
      page.addElement();
    });
  });
  assertReads(timings['screen-change'], [16]);
});

it('keeps two screens apart when the first has a clock and keeps the thread busy', async () => {
  const timings = await timePress(({ page, probe }) => {
    const show = (screen) => (probe.setContext({ screen }), page.addElement());
    const clock = page.element();
    show('player');
    page.after(50, () => page.workInSlices(2300, () => (page.press(), show('home'))));
    for (const ms of [990, 1990]) page.after(ms, () => page.edit(clock));
  });
  assert.equal(timings['screen-change'].length, 2);
  assert.ok(timings['screen-change'].every((ms) => ms <= 16));
});

it('lets a canvas app say when it is busy and when it has settled', async () => {
  const timings = await timePress(({ page, probe, plugin }) => {
    probe.setContext({ screen: 'details' });
    page.after(20, plugin.settled);
    page.after(40, plugin.busy);
    page.after(2500, plugin.settled);
    page.after(6000, plugin.settled);
  });
  assertReads(timings['screen-change'], [2500]);
});

it('times each of a run of presses, also those that queue behind a stall', async () => {
  const { page, finish } = await run();
  const move = (fields) => (page.press(fields), page.edit(page.element()));
  for (let press = 0; press < 3; press++) {
    move();
    page.press({ isTrusted: false });
    await page.idle(160);
  }
  page.block(400);
  for (const ageMs of [400, 200]) move({ timeStamp: page.window.performance.now() - ageMs });
  await page.idle(2000);
  assertReads((await finish())['key-to-screen'], [16, 16, 16, 216, 416]);
});

it('does not take a change just after a frame for one that the frame showed', async () => {
  const timings = await timePress(({ page }) => {
    page.addElement();
    page.window.requestAnimationFrame(() => page.addElement());
  });
  assertReads(timings['key-to-screen'], [32]);
});

/** Presses 320 ms apart, each shown in the next frame. Returns how many the DOM was watched for. */
async function scroll(page, presses) {
  let watched = 0;
  for (let press = 0; press < presses; press++) {
    page.press();
    watched += page.observers.size;
    page.edit(page.element());
    await page.idle(320);
  }
  return watched;
}

it('times one press in five of a long scroll, and lets it stand for the others', async () => {
  const { page, finish } = await run();
  assert.equal(await scroll(page, 25), 9);
  await page.idle(320);
  assert.equal(await scroll(page, 5), 5, 'a rest ends the run');
  await page.idle(2000);
  assertReads((await finish())['key-to-screen'], Array(30).fill(16));
});

it('times every press of a long scroll that the page cannot keep up with', async () => {
  const { page, finish } = await run();
  await scroll(page, 4);
  page.block(1200);
  for (const ageMs of [1200, 900, 600, 300]) {
    page.press({ timeStamp: page.window.performance.now() - ageMs });
    page.edit(page.element());
  }
  await page.idle(2000);
  assertReads((await finish())['key-to-screen'], [16, 16, 16, 16, 316, 616, 916, 1216]);
});

for (const presses of [6, 9]) {
  it(`times a screen from its press, once, after a scroll of ${presses}`, async () => {
    const { page, probe, finish } = await run();
    await scroll(page, presses);
    page.press();
    page.block(800);
    page.addElement();
    probe.setContext({ screen: 'details' });
    await page.idle(4000);
    const timings = await finish();
    assertReads(timings['screen-change'], [816]);
    assertReads(timings['key-to-screen'], [...Array(5).fill(16), 816]);
  });
}

it('drops a response that spans a hide', async () => {
  const { page, finish } = await run();
  page.press();
  page.addElement();
  await page.idle(100);
  page.setHidden(true);
  await page.idle(200);
  page.setHidden(false);
  page.addElement();
  await page.idle(2000);
  assert.equal((await finish())['key-to-screen'], undefined);
});

it('times every frame of a burst, so that the late ones are a share of them', async () => {
  const timings = await timePress(({ page }) => page.after(100, () => page.block(60)));
  assert.deepEqual(timings['navigation-frame'], [...Array(15).fill(16), 64]);
});

it('starts a burst at the first press and at one in a hundred, and at no other', async () => {
  const { page, finish } = await run();
  const bursts = [];
  for (let press = 0; press < 201; press++) {
    page.press();
    if (page.pending.includes('frame')) bursts.push(press);
    await page.idle(800);
  }
  assert.deepEqual([bursts, page.observers.size], [[0, 100, 200], 0]);
  page.press();
  page.addElement();
  await finish();
  assert.deepEqual([page.listeners, page.pending, page.observers.size], [[], [], 0]);
});

it('ends a burst under a stand-in for frames that lets no time pass', async () => {
  const { page, finish } = await run();
  const callbacks = [];
  page.window.requestAnimationFrame = (callback) => callbacks.push(callback) && 0;
  page.press();
  for (let frame = 0; frame < Math.min(callbacks.length, 1000); frame++) callbacks[frame](0);
  assert.deepEqual([callbacks.length, await finish()], [101, {}]);
});

it('refuses a wrong option by name, and its methods then do nothing', async () => {
  for (const options of [{ quietMs: 0 }, { quietMs: '500' }, { pressesPerBurst: NaN }, { a: 1 }]) {
    const { errors, plugin, finish } = await run(options);
    plugin.busy();
    plugin.settled();
    const expected = [[`interactions.${Object.keys(options)[0]}`], {}];
    assert.deepEqual([errors.map((error) => error.option), await finish()], expected);
  }
});
