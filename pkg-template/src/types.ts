// The package's public types.

/** Names with text values. */
export type Labels = Record<string, string>;

/** Values become strings; `null` and `undefined` remove the key. */
export type LabelChanges = Record<string, string | number | boolean | null | undefined>;

export type SignalName = 'lag' | 'task' | 'microtask' | 'raf' | 'frame' | 'input' | 'cpu';

/** The key of a timing among a slice's signals. */
export type TimingSignal = `timing.${string}`;

export type Status =
  'loading' | 'running' | 'paused' | 'sampled-out' | 'no-consent' | 'failed' | 'stopped';

/** How much an app can ask of the device. */
export type Tier = 'high' | 'mid' | 'low';

/**
 * What `loopscope tiers --format json` prints. Values are strings so that imported JSON fits; all
 * but tiers are ignored.
 */
export interface TierTable {
  v?: number;
  models?: Record<string, string>;
  chipsets?: Record<string, string>;
}

export interface App {
  name: string;
  version: string;
  env?: string;
  build?: string;
}

/**
 * The samples of one signal. `hdr` is the truth; the other figures are milliseconds, for people.
 */
export interface SignalSummary {
  count: number;
  p50: number;
  p75: number;
  p90: number;
  p99: number;
  max: number;
  /** Counts of microseconds in HdrHistogram's compressed base64 form. */
  hdr: string;
}

/** The samples of one context in one window. */
export interface Slice {
  context: Labels;
  activeMs: number;
  signals: Partial<Record<SignalName | TimingSignal, SignalSummary>>;
}

/** One window of one session. `session` and `seq` identify it, also across retries. */
export interface Summary {
  v: 1;
  session: string;
  seq: number;
  start: number;
  durationMs: number;
  /** Stamped at each delivery attempt. */
  sent?: number;
  app: App;
  tags: Labels;
  device: Labels;
  probe: {
    version: string;
    engine: 'wasm' | 'js';
    sampleIntervalMs: number;
    sampleRate: number;
    clockStepMs: number;
  };
  slices: Slice[];
  /** `summaries` counts earlier summaries that this sink will never get. */
  dropped: { hidden: number; gap: number; gapMs: number; summaries?: number };
  /** From 0 to 31. The set draws it once and shares it with a 32nd of the fleet. */
  cohort?: number;
  /** From the start of navigation to the opening of the window. */
  ageMs?: number;
  /** What `probe.tier()` was throughout the window. */
  tier?: Tier;
  /** From the start of navigation to `markLaunched()`. In one summary of a session at the most. */
  launchMs?: number;
  /** Uncaught errors and unhandled rejections in the window. */
  errors?: number;
  /** Present on the empty summary that reports a session which ended with no hide or stop. */
  unclean?: true;
  /** Evidence, by plugin name. */
  plugins?: Record<string, unknown>;
}

/** What a sink may throw or reject with. Anything else is tried again. */
export interface SinkError extends Error {
  /** `false` gives the summary up. */
  retryable?: boolean;
  /** Sends nothing to this sink for so long. */
  retryAfterMs?: number;
  /** `true` has the summary tried again without a word to `onError`. */
  expected?: boolean;
}

/** What a sink's result may hold, as `{ control }`, to turn the probe off or slow it down. */
export interface Control {
  enabled?: boolean;
  sampleIntervalMs?: number;
  forMs?: number;
}

/**
 * Delivers one summary. It has arrived when the function returns, or when the thenable that it
 * returns resolves.
 */
export type SinkFunction = (summary: Summary) => unknown;

export interface SinkObject {
  /** The same on every launch: stored summaries find their sink by it. */
  id: string;
  send: SinkFunction;
  /**
   * Used in place of `send` when the page is being hidden. Returns whether the browser took the
   * summary.
   */
  beacon?: (summary: Summary) => boolean;
  /**
   * The receiver counts a repeated `session` and `seq` once, so a summary is sent again after its
   * beacon.
   */
  removesRepeats?: boolean;
  /** `false` keeps this sink's summaries out of `localStorage`. */
  persist?: boolean;
}

export type Sink = SinkFunction | SinkObject;

/**
 * The loop was blocked at least from `startMs`, on the clock of `performance.now()`, for
 * `durationMs`.
 */
export interface Stall {
  startMs: number;
  durationMs: number;
}

/** How delivery to one sink has gone since consent was given in this session. */
export interface SinkStatus {
  id: string;
  /** Summaries in the outbox, those being sent included. */
  waiting: number;
  delivered: number;
  /** Refused for good, or dropped from a full outbox. */
  lost: number;
  /** Why the latest attempt failed, if it did. */
  error?: string;
}

/** A duration that is being measured. Only the first call of either method counts. */
export interface Timing {
  /** Records it in the context that is current now, unless the page was hidden meanwhile. */
  end(): void;
  cancel(): void;
}

/** What a plugin can ask of its probe. No method throws. */
export interface PluginHost {
  /** Changes the labels that plugins share, 12 at most. A label that the app has set wins. */
  setContext(changes: LabelChanges): void;
  /** The plugins' labels and the app's together. */
  context(): Labels;
  /** Begins to measure `timing.NAME`. A name is 1 to 64 letters, digits, `-` or `_`. */
  startTiming(name: string): Timing;
  /** Adds a duration that was measured elsewhere to `timing.NAME`. */
  record(name: string, ms: number): void;
  status(): Status;
  tier(): Tier;
  /** The open window, without evidence, or `null` when not running. */
  snapshot(): Summary | null;
  /** One for each sink, and none without consent. */
  delivery(): SinkStatus[];
  /** Another plugin of this probe, by its `name`. */
  findPlugin(name: string): Plugin | undefined;
}

/** An optional feature. Every `start` is followed by one `hide` or `stop`. */
export interface Plugin {
  /** The key of its evidence in `summary.plugins`. */
  name: string;
  /**
   * Read after `start`: how long samples of over a second wait for a call of `suspended`. Default
   * 25.
   */
  holdMs?: number;
  /** Called once, from the probe's `start` and before any other hook, whatever the status. */
  attach?(host: PluginHost): void;
  /** Called once, after every other hook, when the probe stops or fails: also while hidden. */
  detach?(): void;
  /**
   * Measuring begins, or begins again. Until it ends, `suspended` acts as if the page was hidden
   * and shown again.
   */
  start?(context: Labels, suspended: () => void): void;
  /** Measuring ends because the page is hidden or paused. */
  hide?(): void;
  /** Measuring ends for another reason. */
  stop?(): void;
  context?(context: Labels): void;
  stall?(stall: Stall): void;
  /**
   * With `true`, sampling has begun though the engine is still loading. Either `start` follows, or
   * `false`, after which that time does not count.
   */
  boot?(isOn: boolean): void;
  /**
   * For how much of this time the plugin knows that the page was running, not suspended. It tells a
   * freeze from standby. It must not call the probe.
   */
  blockedMs?(startMs: number, endMs: number): number;
  /** The app has cleared every timer id. */
  timersCleared?(): void;
  /**
   * A window closes. Returns evidence for its summary, at most 16,384 characters as JSON, or
   * nothing. With `canWait` the probe closed it unasked and another follows, so unfinished evidence
   * can be kept for that one.
   */
  close?(canWait?: boolean): unknown;
}

export type ErrorCode =
  'invalid-option' | 'engine-failed' | 'sink-failed' | 'callback-failed' | 'internal';

export interface LoopscopeError extends Error {
  code: ErrorCode;
  /** With `invalid-option`: its name. */
  option?: string;
  /** What was thrown, if anything was. */
  cause?: unknown;
}

/** The options that `configure` can change. */
export interface Settings {
  /** The mean gap between `lag` samples. Default 1,000; 10 at the least. */
  sampleIntervalMs?: number;
  /** The longest time between summaries. Default 300,000. */
  flushIntervalMs?: number;
  /** The share of sessions that measure, from 0 to 1. Default 1. */
  sampleRate?: number;
  /** Default: all. */
  signals?: readonly SignalName[];
}

export interface Options extends Settings {
  app: App;
  sink: Sink | readonly Sink[];
  /** `brand`, `model`, `chipset`, `firmware` and the like. Wins over detection. */
  device?: LabelChanges;
  /** Labels for the whole session. */
  tags?: LabelChanges;
  /** Labels that change, such as the screen. */
  context?: LabelChanges;
  /** While `false`, nothing is measured, stored or sent. Default `true`. */
  consent?: boolean;
  /**
   * Whether anything, such as an undelivered summary, is kept in `localStorage`. Default `true`.
   */
  persist?: boolean;
  /** The most that undelivered summaries may take, for all sinks together. Default 65,536. */
  outboxBytes?: number;
  plugins?: readonly Plugin[];
  /** The tier to start from, by model or else by chipset. */
  tiers?: TierTable;
  /** Hears each change of `probe.tier()` after `start` has returned. */
  onTier?: (tier: Tier) => void;
  /** Default: the console. */
  onError?: (error: LoopscopeError) => void;
  /** Logs what the probe does and why it sends nothing: to the console, or to this function. */
  debug?: boolean | ((line: string) => void);
}

/** No method throws, in any order of calls. */
export interface Probe {
  /** Random for each `start`. */
  readonly session: string;
  status(): Status;
  /** Runs `callback` once loading has ended, however it ended. */
  ready(callback: (status: Status) => void): void;
  setContext(changes: LabelChanges): void;
  setDevice(changes: LabelChanges): void;
  /** Begins to measure `timing.NAME`. A name is 1 to 64 letters, digits, `-` or `_`. */
  startTiming(name: string): Timing;
  /** Adds a duration that was measured elsewhere to `timing.NAME`. */
  record(name: string, ms: number): void;
  /** The open window, or `null` when not running. */
  snapshot(): Summary | null;
  /** Closes the window. `done` runs after the first attempt to deliver it. */
  flush(done?: () => void): void;
  /** Like `flush`, and ends the session. */
  stop(done?: () => void): void;
  pause(): void;
  resume(): void;
  /** Closes the window and applies the change. */
  configure(settings: Settings): void;
  /** `false` also discards the open window and erases what is stored. */
  setConsent(consent: boolean): void;
  /** Says that the app is ready for the viewer. Only the first call counts. */
  markLaunched(): void;
  /** Answers at once, whatever the status. `high` until something says otherwise. */
  tier(): Tier;
}
