// Checks what the app passes in. Each check throws an `invalid-option` error that names the option.
import { createLog, type Log } from './debug.js';
import { demand } from './errors.js';
import { assign, change, isObject } from './labels.js';
import type {
  Labels,
  Options,
  Plugin,
  Settings,
  SignalName,
  Sink,
  SinkObject,
  Tier,
} from './types.js';

/** In the order of the engine's bit mask. */
export const SIGNALS: readonly SignalName[] = [
  'lag',
  'task',
  'microtask',
  'raf',
  'frame',
  'input',
  'cpu',
];
export const MAX_SAMPLE_INTERVAL_MS = 3600000;
/** The longest delay that `setTimeout` takes. */
const MAX_FLUSH_INTERVAL_MS = 2147483647;

/** About two hours of one screen at the default settings. */
const DEFAULT_OUTBOX_BYTES = 65536;

const SETTINGS = ['sampleIntervalMs', 'flushIntervalMs', 'sampleRate', 'signals'];
const RANGES: Record<string, [number, number] | undefined> = {
  sampleIntervalMs: [10, MAX_SAMPLE_INTERVAL_MS],
  flushIntervalMs: [100, MAX_FLUSH_INTERVAL_MS],
  sampleRate: [0, 1],
  outboxBytes: [0, 4194304],
};

export interface Config extends Required<Settings> {
  app: Labels;
  sink: SinkObject[];
  device: unknown;
  tags: Labels;
  context: Labels;
  consent: boolean;
  persist: boolean;
  outboxBytes: number;
  plugins: Plugin[];
  tiers: unknown;
  onTier: ((tier: Tier) => void) | undefined;
  onError: unknown;
  debug: unknown;
  /** Present with `debug`. */
  log?: Log | undefined;
}

/** The keys of `input` that have values, which must all be in `known`. */
function given(name: string, input: unknown, known: string[]): Record<string, unknown> {
  demand(isObject(input), name, 'an object');
  const values: Record<string, unknown> = {};
  Object.keys(input).forEach((key) => {
    const value = input[key];
    const range = RANGES[key];
    demand(known.indexOf(key) >= 0, key, 'one of the options ' + known.join(', '));
    if (value === undefined) return;
    if (range) {
      demand(
        typeof value === 'number' && value >= range[0] && value <= range[1],
        key,
        'a number from ' + range.join(' to '),
      );
    }
    if (key === 'signals') {
      const isKnown = (signal: SignalName): boolean => SIGNALS.indexOf(signal) >= 0;
      demand(Array.isArray(value) && value.every(isKnown), key, 'a list of ' + SIGNALS.join(', '));
    }
    values[key] = Array.isArray(value) ? value.slice() : value;
  });
  return values;
}

export function checkSettings(settings: unknown): Settings {
  return given('settings', settings, SETTINGS);
}

export function checkBoolean(name: string, value: unknown): void {
  demand(typeof value === 'boolean', name, 'true or false');
}

function checkFunction(name: string, value: unknown): void {
  demand(!value || typeof value === 'function', name, 'a function');
}

function checkSinks(input: unknown, appName: string): SinkObject[] {
  const ids: string[] = [];
  const sinks = ([] as Sink[]).concat(input as Sink).map((sink, index) => {
    // A function has no id of its own, so it is known by its app and its place in the list.
    const object = typeof sink === 'function' ? { id: appName + '#' + index, send: sink } : sink;
    const isSink =
      object && object.id && typeof object.id === 'string' && typeof object.send === 'function';
    demand(
      isSink,
      'sink',
      'a function, httpSink(url), an object with id and send, or a list of those',
    );
    demand(ids.indexOf(object.id) < 0, 'sink', 'a list with no id twice');
    ids.push(object.id);
    return object;
  });
  demand(sinks.length, 'sink', 'at least one sink');
  return sinks;
}

export function checkOptions(options: Options): Config {
  const config = {
    app: {},
    sink: [],
    device: {},
    tags: {},
    context: {},
    sampleIntervalMs: 1000,
    flushIntervalMs: 300000,
    sampleRate: 1,
    signals: SIGNALS,
    consent: true,
    persist: true,
    outboxBytes: DEFAULT_OUTBOX_BYTES,
    plugins: [],
    tiers: undefined,
    onTier: undefined,
    onError: undefined,
    debug: false,
  } as Config;
  assign(config, given('options', options, Object.keys(config)));
  const app = (config.app = change('app', {}, config.app));
  demand(app.name, 'app.name', 'given');
  demand(app.version, 'app.version', 'given');
  config.sink = checkSinks(config.sink, app.name);
  config.tags = change('tags', {}, config.tags);
  config.context = change('context', {}, config.context);
  checkBoolean('consent', config.consent);
  checkBoolean('persist', config.persist);
  const hasName = (plugin: Plugin): boolean => isObject(plugin) && typeof plugin.name === 'string';
  demand(
    Array.isArray(config.plugins) && config.plugins.every(hasName),
    'plugins',
    'a list of objects with a name',
  );
  demand(!config.tiers || isObject(config.tiers), 'tiers', 'an object');
  checkFunction('onTier', config.onTier);
  checkFunction('onError', config.onError);
  if (typeof config.debug !== 'function') checkBoolean('debug', config.debug);
  config.log = createLog(config.debug);
  return config;
}
