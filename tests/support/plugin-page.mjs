// A simulated page with what the plugins watch: an address, a DOM that changes, keys and a video.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { distribution } from '../../dist/esm/testing.js';
import { Page } from './simulated-page.mjs';

const FRAME_MS = 16;

class Element {
  nodeType = 1;
  listeners = [];

  constructor(fields) {
    Object.assign(this, { attributes: [] }, fields);
  }

  hasAttribute = (name) => this.attributes.includes(name);
  addEventListener = (type, listener) => void this.listeners.push({ type, listener });
  removeEventListener = (type, listener) => {
    this.listeners = this.listeners.filter((it) => it.type !== type || it.listener !== listener);
  };
}

export class PluginPage extends Page {
  observers = new Set();
  videos = [];
  isAriaBusy = false;

  constructor(scripts, { address = 'https://tv.example/', ...options } = {}) {
    super(options);
    const { window, device } = this;
    const page = this;
    window.location = new URL(address);
    const go = (_state, _title, url) => void (window.location = new URL(url, window.location));
    window.history = Object.create({ pushState: go, replaceState: go });
    window.requestAnimationFrame = (callback) =>
      device.queue(page, 'frame', FRAME_MS - (device.now % FRAME_MS), () => callback(device.now));
    window.MessageChannel = class {
      port1 = Object.assign(new Element(), { start() {} });
      port2 = {
        postMessage: () => device.queue(page, 'message', 0, () => fire(this.port1, 'message')),
        close() {},
      };
    };
    window.MutationObserver = class {
      constructor(callback) {
        this.observe = () => page.observers.add(callback);
        this.disconnect = () => page.observers.delete(callback);
      }
    };
    Object.assign(window.document, {
      head: new Element(),
      documentElement: { contains: (video) => this.videos.includes(video) },
      querySelectorAll: () => this.videos,
      querySelector: () => (this.isAriaBusy ? new Element() : null),
    });
    for (const name of scripts) {
      const script = new URL(`../../dist/loopscope.${name}.min.js`, import.meta.url);
      this.evaluate(readFileSync(script, 'utf8'));
    }
  }

  /** Starts a probe. `finish()` stops it, and resolves to the values of each timing in ms. */
  async runWith(plugins, options) {
    const started = await this.run({ plugins, signals: ['lag'], ...options });
    await this.idle(FRAME_MS - (this.device.now % FRAME_MS));
    const finish = async () => {
      started.probe.stop();
      await this.idle(100);
      return timingsIn(started.summaries);
    };
    return { ...started, finish };
  }

  /** A key goes down. Reading which one it is fails the test. */
  keyDown(fields) {
    const event = { type: 'keydown', timeStamp: this.window.performance.now(), isTrusted: true };
    for (const name of ['key', 'keyCode', 'code', 'which']) {
      Object.defineProperty(event, name, { get: () => void (this.hasReadKey = true) });
    }
    Object.assign(event, fields);
    for (const { type, listener } of [...this.listeners]) if (type === 'keydown') listener(event);
  }

  press(fields) {
    this.keyDown(fields);
    this.emit('keyup');
  }

  element = (fields) => new Element(fields);

  /** The text or an attribute of `target` changes. */
  edit(target, addedNodes = []) {
    for (const notify of [...this.observers]) notify([{ target, addedNodes, removedNodes: [] }]);
  }

  addElement = (parent = new Element()) => this.edit(parent, [new Element()]);

  after = (ms, work) => this.window.setTimeout(work, ms);

  /** Works for `ms` in tasks of 5 ms, as React does in a transition. */
  workInSlices(ms, then) {
    this.after(0, () => {
      this.block(5);
      if (ms > 5) this.workInSlices(ms - 5, then);
      else then();
    });
  }

  addVideo(fields) {
    const state = {
      tagName: 'VIDEO',
      paused: true,
      readyState: 4,
      currentTime: 0,
      playbackRate: 1,
    };
    const video = new Element({ ...state, ...fields });
    /** As in a browser, the window captures the event first, if the element is in the page. */
    video.fire = (type, changes) => {
      Object.assign(video, changes);
      if (this.videos.includes(video)) this.emit(type, { target: video });
      fire(video, type);
    };
    this.videos.push(video);
    return video;
  }
}

function fire(target, type) {
  for (const each of target.listeners.filter((each) => each.type === type)) {
    each.listener({ type, target });
  }
}

/** Each timing's values in whole milliseconds, ascending. Above 128 ms they read up to 1% high. */
export function timingsIn(summaries) {
  const signals = summaries.flatMap(({ slices }) =>
    slices.flatMap((it) => Object.keys(it.signals)),
  );
  const valuesOf = (signal) =>
    distribution(summaries, { signal }).buckets.flatMap(({ ms, count }) =>
      Array(count).fill(Math.floor(ms)),
    );
  const timings = [...new Set(signals)].filter((signal) => signal.startsWith('timing.'));
  return Object.fromEntries(timings.map((it) => [it.slice('timing.'.length), valuesOf(it)]));
}

/** Fails unless `values` are the `expected` ones, to within the width of a histogram's bucket. */
export function assertReads(values = [], expected) {
  const isClose = (ms, index) => ms >= expected[index] && ms <= expected[index] * 1.01;
  assert.ok(values.length === expected.length && values.every(isClose), `read [${values}]`);
}
