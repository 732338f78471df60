// A page on a simulated clock, in which the shipped scripts run unchanged.
import { readFileSync } from 'node:fs';
import { setImmediate as realTick } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';

const FRAME_MS = 16;
const EPOCH_MS = 1_760_000_000_000;
const scripts = new Map();

/** Seeded numbers in [0, 1), from a 32-bit xorshift. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** What outlives a page: the clock and `localStorage`. */
export class Device {
  now = 0;
  /** Added to the wall clock only. */
  clockErrorMs = 0;
  items = new Map();
  quotaChars = Infinity;
  pages = new Set();
  #tasks = new Map();
  #lastId = 0;

  queue(page, kind, delayMs, callback) {
    this.#tasks.set(++this.#lastId, { page, kind, due: this.now + delayMs, callback });
    return this.#lastId;
  }

  cancel = (id) => void this.#tasks.delete(id);

  tasksOf(page) {
    return [...this.#tasks].filter(([, task]) => task.page === page);
  }

  /** Time passes and no task runs. */
  block(ms) {
    this.now += ms;
  }

  /**
   * Time passes and tasks run as they become due. An exception that escapes a task fails the test.
   */
  async idle(ms) {
    const end = this.now + ms;
    for (;;) {
      let next;
      for (const entry of this.#tasks)
        if (entry[1].due <= end && (!next || entry[1].due < next[1].due)) next = entry;
      if (!next) break;
      this.#tasks.delete(next[0]);
      this.now = Math.max(this.now, next[1].due);
      next[1].callback();
      // Microtasks run between tasks, and wasm compiles in no simulated time.
      await null;
      while (next[1].page?.compiling) await realTick();
    }
    this.now = Math.max(this.now, end);
    await realTick();
  }

  /** The keys in storage, but for the cohort's, which is the one record that is meant to stay. */
  get records() {
    return [...this.items.keys()].filter((key) => key !== 'loopscope:1:g');
  }

  get storedChars() {
    return [...this.items].reduce((sum, [key, value]) => sum + key.length + value.length, 0);
  }

  storageFor(page) {
    const { items, pages } = this;
    const announce = (key) => {
      for (const other of pages)
        if (other !== page) this.queue(other, 'event', 0, () => other.emit('storage', { key }));
    };
    return {
      get length() {
        return items.size;
      },
      key: (index) => [...items.keys()][index] ?? null,
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, value) => {
        if (this.quotaChars < Infinity && this.storedChars + value.length > this.quotaChars)
          throw new Error('QuotaExceededError');
        items.set(key, value);
        announce(key);
      },
      removeItem: (key) => items.delete(key) && announce(key),
    };
  }
}

export class Page {
  listeners = [];
  consoleErrors = [];
  consoleWarnings = [];
  beacons = [];
  acceptsBeacons = true;
  compiling = 0;
  /** The wasm instances' memories. */
  memories = [];
  /**
   * Answers a request with `{ status, headers, body, afterMs }`; a status of 0 is a network error.
   */
  network = () => ({ status: 204 });

  /**
   * `clockReadMs` passes with each reading of the clock. Without it work takes no time, and there
   * is no `cpu`.
   */
  constructor({
    device = new Device(),
    script = 'loopscope.es5.min.js',
    seed = 1,
    globals = {},
    clockReadMs = 0,
  } = {}) {
    this.device = device;
    device.pages.add(this);
    const target = () => ({
      addEventListener: (type, listener) => this.listeners.push({ type, listener }),
      removeEventListener: (type, listener) =>
        (this.listeners = this.listeners.filter(
          (each) => each.type !== type || each.listener !== listener,
        )),
    });
    const page = this;
    const born = device.now;
    this.window = createContext({
      ...target(),
      document: {
        ...target(),
        hidden: false,
        createEvent: () => ({
          initEvent(type) {
            this.type = type;
          },
        }),
        dispatchEvent: (event) => this.emit(event.type, event),
      },
      performance: { now: () => (device.now += clockReadMs) - born },
      setTimeout: (callback, ms) => device.queue(this, 'timer', ms, callback),
      clearTimeout: device.cancel,
      requestAnimationFrame: (callback) =>
        device.queue(this, 'frame', FRAME_MS - (device.now % FRAME_MS), callback),
      cancelAnimationFrame: device.cancel,
      MessageChannel: class {
        port1 = { ...target(), start() {} };
        port2 = {
          postMessage: () => device.queue(page, 'message', 0, () => page.emit('message')),
          close() {},
        };
      },
      XMLHttpRequest: this.#requestClass(),
      WebAssembly: { instantiate: (...args) => this.#instantiate(...args) },
      navigator: {
        userAgent: 'Simulated TV',
        onLine: true,
        sendBeacon: (url, body) => this.acceptsBeacons && this.beacons.push(body) > 0,
      },
      localStorage: device.storageFor(this),
      console: {
        error: (error) => this.consoleErrors.push(error),
        warn: (text) => this.consoleWarnings.push(text),
      },
      crypto,
      atob,
      btoa,
      ...globals,
    });
    this.evaluate('var window = this, self = this');
    this.evaluate('Math').random = seededRandom(seed);
    this.evaluate('Date').now = () => Math.floor(EPOCH_MS + device.now + device.clockErrorMs);
    if (!scripts.has(script))
      scripts.set(
        script,
        new Script(readFileSync(new URL(`../../dist/${script}`, import.meta.url), 'utf8')),
      );
    scripts.get(script).runInContext(this.window);
  }

  evaluate(code) {
    return new Script(code).runInContext(this.window);
  }

  /**
   * Starts a probe. Unless `options` say otherwise, its summaries go to `summaries` and its errors
   * to `errors`.
   */
  start(options = {}) {
    const summaries = [];
    const errors = [];
    const probe = this.window.Loopscope.start({
      app: { name: 'tv-app', version: '1.0.0' },
      sink: (summary) => void summaries.push(plain(summary)),
      onError: (error) => errors.push(error),
      ...options,
    });
    return { probe, summaries, errors };
  }

  /** Starts a probe and lets it load. */
  async run(options) {
    const started = this.start(options);
    await this.idle(0);
    return started;
  }

  httpSink(options, url = 'http://127.0.0.1/v1/summaries') {
    return this.window.Loopscope.httpSink(url, options);
  }

  idle = (ms) => this.device.idle(ms);
  block = (ms) => this.device.block(ms);

  /** The kinds of the tasks that are queued. */
  get pending() {
    return this.device.tasksOf(this).map(([, task]) => task.kind);
  }

  emit(type, event = {}) {
    for (const each of this.listeners.filter((each) => each.type === type))
      each.listener({ type, ...event });
  }

  setHidden(hidden) {
    this.window.document.hidden = hidden;
    this.emit('visibilitychange');
  }

  /** The page ends with no event, as in a crash or a power cut. */
  kill() {
    for (const [id] of this.device.tasksOf(this)) this.device.cancel(id);
    this.device.pages.delete(this);
  }

  /** The page ends as on a reload. */
  unload() {
    this.emit('pagehide');
    this.kill();
  }

  async #instantiate(bytes, imports) {
    this.compiling++;
    const result = await WebAssembly.instantiate(bytes, imports);
    this.memories.push(
      Object.values(result.instance.exports).find((each) => each instanceof WebAssembly.Memory),
    );
    void realTick().then(() => this.compiling--);
    return result;
  }

  #requestClass() {
    const page = this;
    return class {
      headers = {};
      open(method, url) {
        this.url = url;
      }
      setRequestHeader(name, value) {
        this.headers[name] = value;
      }
      send(body) {
        let reply = page.network({
          url: this.url,
          headers: this.headers,
          summary: JSON.parse(body),
        });
        if (reply.afterMs > this.timeout) reply = { status: 0, afterMs: this.timeout };
        this.getAllResponseHeaders = () =>
          Object.entries(reply.headers ?? {})
            .map((header) => `${header.join(': ')}\r\n`)
            .join('');
        page.device.queue(page, 'request', reply.afterMs ?? 10, () => {
          Object.assign(this, {
            readyState: 4,
            status: reply.status,
            responseText: reply.body ?? '',
          });
          this.onreadystatechange();
        });
      }
    };
  }
}

/** A copy that belongs to this realm, for `deepEqual`. */
export function plain(value) {
  return JSON.parse(JSON.stringify(value));
}
