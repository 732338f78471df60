// Who is compared.
import { beginArticleProbe } from './in-page/article.mjs';
import { beginBoomerang } from './in-page/boomerang.mjs';
import { beginFloor } from './in-page/floor.mjs';
import { beginLoopscope } from './in-page/loopscope.mjs';
import { beginPlainProbe } from './in-page/plain.mjs';
import * as libraries from './libraries.mjs';

/** @typedef {import('./in-page/types.js').Settings} Settings */
/** @typedef {import('./in-page/types.js').Handle} Handle */

/**
 * @typedef {object} Contestant
 * @property {string} name
 * @property {string} library the script that it loads; empty for those that send nothing
 * @property {(settings: Settings, options: any) => Handle} begin
 *   runs in the page, so it can use nothing of its module
 * @property {object} [options] for `begin`
 * @property {number} [sampleIntervalMs] of its main signal, if it takes samples
 */

/** @type {(name: string, script: string) => Contestant} */
const loopscope = (name, script) => ({
  name,
  library: libraries.loopscope(script),
  begin: beginLoopscope,
  sampleIntervalMs: 1000,
});
const boomerangLibrary = await libraries.boomerang();
/** @type {(name: string, options: object) => Contestant} */
const boomerang = (name, options) => ({
  name,
  library: boomerangLibrary,
  begin: beginBoomerang,
  options,
});

/** @type {Contestant} */
export const EMPTY = {
  name: 'Empty page',
  library: '',
  begin: () => ({ report() {}, visit() {} }),
};
/** @type {Contestant} */
export const FLOOR = { name: 'Floor', library: '', begin: beginFloor, sampleIntervalMs: 1000 };
export const WASM = loopscope('Loopscope, wasm', 'loopscope.wasm.min.js');
export const JS = loopscope('Loopscope, ES5', 'loopscope.es5.min.js');
/** These show what `cpu`'s arithmetic costs, which the floor does not do. */
export const WITHOUT_CPU = [WASM, JS].map((whole) => ({
  ...whole,
  name: `${whole.name}, no cpu`,
  options: { signals: ['lag', 'task', 'microtask', 'raf', 'frame', 'input'] },
}));
/** Once it has loaded, this is `WASM`. */
export const BOTH_ENGINES = loopscope('Loopscope, default', 'loopscope.min.js');
export const BOOMERANG = boomerang('Boomerang', {});
export const BOOMERANG_NO_FRAMES = boomerang('Boomerang, no frame rate', {
  monitorFrameRate: false,
});
/** What it does on an engine without the Long Tasks API: any WebKit, and Chromium before 58. */
export const BOOMERANG_POLLING = boomerang('Boomerang, no frame rate, polling', {
  monitorFrameRate: false,
  monitorLongTasks: false,
});
/** @type {Contestant} */
export const ARTICLE = {
  name: 'Once a minute, Datadog logs',
  library: libraries.datadogLogs(),
  begin: beginArticleProbe,
  sampleIntervalMs: 60_000,
};
/** @type {Contestant} */
export const PLAIN = {
  name: 'Plain, hdr-histogram-js',
  library: await libraries.hdrHistogram(),
  begin: beginPlainProbe,
  sampleIntervalMs: 1000,
};
