// A real video, streamed from loopback through Media Source Extensions, in Chromium.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { after, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../support/chromium.mjs';
import { timingsIn } from '../support/plugin-page.mjs';

const TYPE = 'video/webm;codecs=vp8';
const FAULT_MS = 3000;

const browser = await launchChromium();
after(() => browser.close());

/** Runs in the page: six seconds of changing colour, in pieces. */
async function recordVideo(mimeType) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 36 });
  const pen = canvas.getContext('2d');
  setInterval(() => {
    pen.fillStyle = `hsl(${performance.now() / 10}, 80%, 50%)`;
    pen.fillRect(0, 0, canvas.width, canvas.height);
  }, 40);
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType });
  const pieces = [];
  recorder.ondataavailable = ({ data }) => pieces.push(data);
  recorder.start(250);
  setTimeout(() => recorder.stop(), 6000);
  await new Promise((resolve) => (recorder.onstop = resolve));
  return Promise.all(pieces.map(async (piece) => [...new Uint8Array(await piece.arrayBuffer())]));
}

/** Runs in the page: a player that keeps 1.5 s in its buffer. Resolves to its own log. */
async function playVideo({ type, count, blockMs }) {
  const sink = Loopscope.memorySink();
  const plugins = [Loopscope.autoContext(), Loopscope.playback()];
  const probe = Loopscope.start({ app: { name: 'player', version: '1' }, sink, plugins });
  await new Promise(probe.ready);

  const once = (target, name) =>
    new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));
  const video = document.body.appendChild(document.createElement('video'));
  const source = new MediaSource();
  Object.assign(video, { muted: true, src: URL.createObjectURL(source) });
  await once(source, 'sourceopen');
  const buffer = source.addSourceBuffer(type);
  const aheadS = () => (buffer.buffered.length ? buffer.buffered.end(0) - video.currentTime : 0);

  const askedMs = performance.now();
  const firstFrame = video.play().then(() => performance.now());
  for (let index = 0; index < count; index++) {
    while (aheadS() > 1.5) await new Promise((resolve) => setTimeout(resolve, 50));
    if (blockMs && video.currentTime > 1.5) {
      for (const endMs = performance.now() + blockMs; performance.now() < endMs;);
      blockMs = 0;
    }
    buffer.appendBuffer(await (await fetch(`/video/${index}`)).arrayBuffer());
    await once(buffer, 'updateend');
  }
  const frozenMs = performance.now() - (await firstFrame) - 1000 * video.currentTime;
  source.endOfStream();
  await once(video, 'ended');
  await new Promise(probe.stop);
  return { startMs: (await firstFrame) - askedMs, frozenMs, summaries: sink.summaries };
}

const studio = await browser.newPage();
const pieces = (await studio.evaluate(recordVideo, TYPE)).map((bytes) => Buffer.from(bytes));
await studio.close();

async function watch(t, { starveMs = 0, blockMs = 0 }) {
  const delays = { 0: 400, [Math.floor(pieces.length * 0.6)]: starveMs };
  const scripts = ['', 'testing.', 'context.', 'playback.'].map(
    (name) => `<script src="/dist/loopscope.${name}min.js"></script>`,
  );
  const server = createServer(async ({ url }, response) => {
    const [, folder, name] = url.split('/');
    if (folder === 'video') response.end(await sleep(delays[name] ?? 0, pieces[name]));
    else if (folder === 'dist')
      response.end(await readFile(new URL(`../..${url}`, import.meta.url)));
    else response.end(`<!doctype html><body>${scripts.join('')}`);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const page = await browser.newPage();
  t.after(() => page.close().then(() => server.close().closeAllConnections()));
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const { summaries, ...log } = await page.evaluate(playVideo, {
    type: TYPE,
    count: pieces.length,
    blockMs,
  });
  const timings = timingsIn(summaries);
  t.diagnostic(`the page logged ${JSON.stringify(log)}; the probe ${JSON.stringify(timings)}`);
  const isNear = (ms, truthMs) => Math.abs(ms - truthMs) <= Math.max(0.15 * truthMs, 34);
  const sum = (values = []) => values.reduce((total, ms) => total + ms, 0);
  assert.ok(isNear(sum(timings['video-start']), log.startMs), 'the start');
  assert.ok(log.frozenMs > 1000 && isNear(sum(timings.rebuffer), log.frozenMs), 'the rebuffers');
  const labels = summaries.flatMap(({ slices }) => slices.map(({ context }) => context.playback));
  assert.ok(['none', 'buffering', 'playing'].every((label) => labels.includes(label)));
  const shareOf = (name) => sum(timings[name]) / sum(timings.rebuffer);
  return { withStall: shareOf('rebuffer-with-stall'), without: shareOf('rebuffer-without-stall') };
}

it('reads a starved network as a rebuffer without a stall', async (t) => {
  assert.ok((await watch(t, { starveMs: FAULT_MS })).without > 0.9);
});

it('reads a blocked main thread as a rebuffer with a stall', async (t) => {
  assert.ok((await watch(t, { blockMs: FAULT_MS })).withStall > 0.9);
});
