// `playback()` under the real probe, on a simulated clock.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertReads, PluginPage } from '../support/plugin-page.mjs';

async function run({ video: fields, options } = {}) {
  const page = new PluginPage(['playback']);
  const plugin = page.window.Loopscope.playback();
  const started = await page.runWith([plugin], options);
  const quality = { totalVideoFrames: 0, droppedVideoFrames: 0 };
  const video = page.addVideo({ getVideoPlaybackQuality: () => ({ ...quality }), ...fields });

  async function begin(startMs = 800) {
    video.fire('play', { paused: false, readyState: 0 });
    video.fire('waiting');
    await page.idle(startMs);
    video.fire('playing', { readyState: 4 });
  }
  /** Plays at 40 frames a second. */
  async function play(seconds, dropsPerUpdate = 0) {
    for (let update = 0; update < 4 * seconds; update++) {
      await page.idle(250);
      quality.totalVideoFrames += 10;
      quality.droppedVideoFrames += dropsPerUpdate;
      video.fire('timeupdate', { currentTime: video.currentTime + 0.25 });
    }
  }
  async function wait(ms) {
    video.fire('timeupdate', { readyState: 2 });
    video.fire('waiting');
    await page.idle(ms);
    video.fire('playing', { readyState: 4 });
  }
  const evidence = () => started.summaries.flatMap(({ plugins }) => plugins?.playback ?? []);
  return { page, plugin, video, quality, begin, play, wait, evidence, ...started };
}

it('times the start of each video, and takes neither it nor a resume for a rebuffer', async () => {
  const { page, video, begin, play, finish } = await run();
  await begin(800);
  await play(1);
  video.fire('pause', { paused: true });
  await page.idle(5000);
  await begin(300);
  video.fire('emptied');
  await begin(1200);
  const { 'video-start': starts, ...others } = await finish();
  assertReads(starts, [800, 1200]);
  assert.deepEqual(others, {});
});

it('times autoplay from the load, and gives no figure for a start that was given up', async () => {
  const { page, video, begin, finish } = await run({ video: { autoplay: true } });
  video.fire('loadstart');
  await page.idle(4000);
  video.fire('error');
  video.fire('loadstart');
  await page.idle(600);
  video.fire('seeking');
  await begin(100);
  assertReads((await finish())['video-start'], [700]);
});

it('records a rebuffer on a free thread as one without a stall', async () => {
  const { page, begin, play, wait, finish } = await run({ options: { sampleIntervalMs: 20 } });
  await begin();
  page.block(400);
  await play(3);
  page.after(500, () => page.block(100));
  await wait(2000);
  await play(1);
  const timings = await finish();
  assertReads(timings.rebuffer, [2000]);
  assertReads(timings['rebuffer-without-stall'], [2000]);
  assert.equal(timings['rebuffer-with-stall'], undefined);
});

it('gives a rebuffer behind a stall its whole length, with no lag sample', async () => {
  const rig = await run({ options: { sampleIntervalMs: 3_600_000 } });
  await rig.begin();
  await rig.play(2);
  // The buffer lasts for one second of the three. The events come afterwards.
  rig.page.block(3000);
  rig.video.fire('timeupdate', { currentTime: rig.video.currentTime + 1 });
  await rig.wait(40);
  await rig.play(1);
  const timings = await rig.finish();
  assertReads(timings['rebuffer-with-stall'], [2040]);
  assert.equal(timings['rebuffer-without-stall'], undefined);
});

it('records a rebuffer that the viewer gave up on, and drops one that spans a hide', async () => {
  const { page, video, begin, play, finish } = await run();
  await begin();
  await play(1);
  video.fire('waiting');
  await page.idle(9000);
  video.fire('emptied');
  await begin();
  await play(1);
  video.fire('waiting', { readyState: 2 });
  page.setHidden(true);
  await page.idle(5000);
  page.setHidden(false);
  video.fire('playing');
  assertReads((await finish()).rebuffer, [9000]);
});

it('leaves a seek out of rebuffers and of dropped frames', async () => {
  const { video, quality, begin, play, wait, evidence, finish } = await run();
  await begin();
  await play(5, 1);
  quality.totalVideoFrames += 500;
  quality.droppedVideoFrames += 250;
  video.fire('seeking', { seeking: true, currentTime: 600 });
  video.seeking = false;
  await wait(1500);
  await play(0.5);
  quality.droppedVideoFrames += 30;
  quality.totalVideoFrames += 30;
  await play(2.5, 1);
  const timings = await finish();
  assert.deepEqual([timings.rebuffer, timings['video-dropped']], [undefined, [100, 100, 100]]);
  assert.deepEqual(evidence(), [{ frames: 240, droppedFrames: 24 }]);
});

it('sees a rebuffer after a seek that had no playing event', async () => {
  const { video, begin, play, wait, finish } = await run();
  await begin();
  video.fire('seeking', { currentTime: 30 });
  await play(1);
  await wait(700);
  assertReads((await finish()).rebuffer, [700]);
});

it('takes a counter that never moves as unknown, and its zeros as real once it has', async () => {
  const stuck = await run();
  await stuck.begin();
  await stuck.play(5);
  assert.equal((await stuck.finish())['video-dropped'], undefined);
  assert.deepEqual(stuck.evidence(), [{ frames: 160 }]);

  const working = await run();
  await working.begin();
  await working.play(5);
  await working.play(2, 5);
  assertReads((await working.finish())['video-dropped'], [0, 0, 500]);
});

it('reads the prefixed counters of an old engine, and copes with none', async () => {
  for (const hasCounters of [true, false]) {
    const rig = await run({ video: { getVideoPlaybackQuality: undefined } });
    const counter = (name) => ({ get: () => (hasCounters ? rig.quality[name] : undefined) });
    Object.defineProperties(rig.video, {
      webkitDecodedFrameCount: counter('totalVideoFrames'),
      webkitDroppedFrameCount: counter('droppedVideoFrames'),
    });
    await rig.begin();
    await rig.play(3, 1);
    await rig.finish();
    assert.deepEqual(rig.evidence(), hasCounters ? [{ frames: 80, droppedFrames: 8 }] : []);
  }
});

it("takes a native player's calls, and labels the context from them", async () => {
  const { page, plugin, summaries, finish } = await run({ options: { sampleIntervalMs: 20 } });
  const { requested, playing, buffering, seeking, paused, ended, frames } = plugin;
  for (const [call, ms] of [
    [requested, 1500],
    [playing, 1000],
    [() => frames(100, 0), 2000],
    [() => (playing(), frames(200, 5)), 0],
    [buffering, 900],
    [playing, 3000],
    [() => (buffering(), page.block(600)), 100],
    [playing, 3000],
    [seeking, 0],
    [buffering, 2000],
    [playing, 1000],
    [paused, 1000],
    [ended, 1000],
  ]) {
    call();
    await page.idle(ms);
  }
  const timings = await finish();
  assertReads(timings['video-start'], [1500]);
  assertReads(timings['rebuffer-without-stall'], [900]);
  assertReads(timings['rebuffer-with-stall'], [700]);
  assertReads(timings['video-dropped'], [50]);
  const labels = summaries.flatMap(({ slices }) =>
    slices.flatMap((it) => it.context.playback ?? []),
  );
  assert.deepEqual([...new Set(labels)].sort(), ['buffering', 'none', 'paused', 'playing']);
});

it('leaves nothing behind, and its calls do nothing outside a session', async () => {
  const { page, plugin, video, begin, wait, finish } = await run();
  await begin();
  await wait(100);
  await finish();
  for (const idle of [plugin, page.window.Loopscope.playback()]) {
    ['requested', 'playing', 'buffering', 'playing', 'frames'].forEach((call) => idle[call]());
  }
  assert.deepEqual([page.listeners, video.listeners, page.pending], [[], [], []]);
});
