// @ts-check
// Draws the demo's film, hills that pass at sunset, into www/video/hills.webm. The result is in the
// repository, so run this only to change it. It needs `vpxenc`, which Debian has in vpx-tools.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ROOT } from '../lib/run.mjs';

const WIDTH = 640;
const HEIGHT = 360;
const FRAMES_A_SECOND = 25;
const FRAMES = 20 * FRAMES_A_SECOND;

/** @typedef {number[]} Colour Y, U and V. */

const ZENITH = [52, 158, 130];
const HORIZON = [168, 92, 180];
const SUN = { x: 230, y: 165, radius: 34, colour: [225, 106, 140] };
/** Farthest first. Each repeats after `period` pixels, and moves that far in the film. */
const RIDGES = [
  { top: 205, height: 16, period: 420, colour: [98, 138, 158] },
  { top: 240, height: 22, period: 760, colour: [66, 143, 144] },
  { top: 292, height: 30, period: 1500, colour: [38, 140, 133] },
];

/** @type {(from: number, to: number, share: number) => number} */
const blend = (from, to, share) => from + (to - from) * Math.min(Math.max(share, 0), 1);

/** @type {(ridge: typeof RIDGES[0], x: number, frame: number) => number} */
function skyline({ top, height, period }, x, frame) {
  const angle = 2 * Math.PI * (x / period + frame / FRAMES);
  const wave = Math.sin(angle) + 0.5 * Math.sin(3 * angle + 1) + 0.2 * Math.sin(7 * angle + 2);
  return top + height * wave;
}

/**
 * One of a frame's three planes. Those of colour have half the size.
 * @type {(frame: number, channel: number) => Buffer}
 */
function drawPlane(frame, channel) {
  const step = channel ? 2 : 1;
  const plane = Buffer.alloc((WIDTH * HEIGHT) / step ** 2);
  for (let x = 0; x < WIDTH; x += step) {
    const skylines = RIDGES.map((ridge) => skyline(ridge, x, frame));
    for (let y = 0; y < HEIGHT; y += step) {
      const fromSun = Math.sqrt((x - SUN.x) ** 2 + (y - SUN.y) ** 2);
      let value = blend(ZENITH[channel], HORIZON[channel], y / RIDGES[0].top);
      value = blend(value, SUN.colour[channel], SUN.radius - fromSun);
      for (let ridge = 0; ridge < RIDGES.length; ridge++) {
        value = blend(value, RIDGES[ridge].colour[channel], y - skylines[ridge]);
      }
      plane[((y / step) * WIDTH + x) / step] = value;
    }
  }
  return plane;
}

function* drawFilm() {
  for (let frame = 0; frame < FRAMES; frame++) {
    for (const channel of [0, 1, 2]) yield drawPlane(frame, channel);
  }
}

// VP8, because a Chromium that is built without licensed codecs plays no H.264.
const flags = `--codec=vp8 --passes=1 --i420 --width=${WIDTH} --height=${HEIGHT} --quiet
  --cpu-used=3 --fps=${FRAMES_A_SECOND}/1 --target-bitrate=120 --kf-max-dist=${5 * FRAMES_A_SECOND}`;
const output = join(ROOT, 'www/video/hills.webm');
const encoder = spawn('vpxenc', [...flags.split(/\s+/), '-o', output, '-'], {
  stdio: ['pipe', 'inherit', 'inherit'],
});
const [[code]] = await Promise.all([once(encoder, 'exit'), pipeline(drawFilm, encoder.stdin)]);
process.exitCode = code;
