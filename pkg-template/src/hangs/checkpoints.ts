// Answers the checkpoints that `loopscope-bundler` puts in the app's code, and takes the call stack
// at some of them while the app blocks the thread. The app's side is:
//
//   var leave = typeof __lscp == 'function' && __lscp(SITE);   // on entering a function
//   __lscp.loop();                                             // now and then in a loop
//   leave && leave();                                          // on leaving it
//
// A run lasts from a task's first checkpoint until the stack is empty and its promise callbacks are
// done. A microtask finds that moment, so there is no timer to wake the device or to be cleared,
// and idle time is never part of a run.
import { pageClock } from '../clock.js';
import { createMicrotask } from '../compat/how-to-queue-a-microtask.js';
import { quietly } from '../errors.js';
import { parseStack } from './error-stack.js';
import { createFrame } from './frame.js';
import { createAppFrameFilter, named } from './own-frames.js';
import { publish, type Service } from './shared.js';
import { LEAST_STALL_MS } from './stalls.js';
import type { Claim } from './types.js';

/** As in `bundler/src/checkpoints.js`. One more counter serves all loops. */
const SITES = 8192;
const LOOP_SITE = SITES;
/** Clock readings this far apart may have missed something slow, so every site starts afresh. */
const SLOW_GAP_MS = 2;
/** So long a gap before a function is entered is its caller's, and not many skipped calls. */
const CALLER_GAP_MS = 5;
/** Otherwise, up to so many calls are all timed, to see which of them the time is spent in. */
const CLOSE_LOOK_CALLS = 64;
const SAMPLE_INTERVAL_MS = 10;
/** A long freeze, or a device that is slow to take stacks, gets fewer: they may cost 1%. */
const INTERVALS_PER_RUN = 50;
const INTERVAL_PER_STACK_COST = 100;
/** A promise takes up to three microtasks to pass its result on. */
const MOST_QUIET_MICROTASKS = 3;
const STACK_DEPTH = 16;
/** `readClock`, and the checkpoint that called it. */
const OWN_FRAMES = 2;

interface Sample {
  /** It stands for the time from the end of the sample before. */
  endMs: number;
  /** Turning it into text costs more than taking it, so that waits until the stall is recorded. */
  error: Error;
  /** The time before a function is entered belongs to its caller. */
  isEntry: boolean;
}

interface Checkpoint {
  (site: number): (() => void) | undefined;
  loop?(): void;
}

export interface Checkpoints extends Service {
  /** Claims the run so far, as when the app calls `flush` at the end of a stall. */
  claimOpenRun(): void;
}

function claimsOf(samples: Sample[], runStartMs: number, runEndMs: number): Claim[] {
  const claims: Claim[] = [];
  samples.forEach(({ endMs, error, isEntry }, index) => {
    const frames = parseStack(String(error.stack), OWN_FRAMES + Number(isEntry))
      .reverse()
      .map((site) => createFrame(site.name, site.url, site.line, site.column))
      .filter(createAppFrameFilter());
    const startMs = samples[index - 1]?.endMs ?? runStartMs;
    if (!frames.length) return;
    claims.push({ source: 'checkpoint', startMs, endMs: Math.min(endMs, runEndMs), frames });
  });
  return claims;
}

export function startCheckpoints(): Checkpoints {
  const globals = window as { __lscp?: Checkpoint | undefined; _debugIds?: object };
  const errorSettings = Error as { stackTraceLimit?: number | undefined };
  const clock = pageClock();
  const queueEndOfRun = createMicrotask(endRunIfQuiet);
  if (!queueEndOfRun) return { claimOpenRun() {}, cancel() {} };

  /** Since the run began or the last slow gap. The clock is read at calls 1, 2, 4, 8 and so on. */
  const callsBySite = new Int32Array(SITES + 1);
  const calledSites = new Uint16Array(SITES + 1);
  let calledSiteCount = 0;
  let isCancelled = false;
  let isRunning = false;
  let isReadingClock = false;
  let quietMicrotasks = 0;
  let runStartMs = 0;
  let lastReadingMs = 0;
  let nextSampleMs = 0;
  let closeLookCalls = 0;
  let closeLookEndMs = 0;
  let stackCostMs = 0;
  let samples: Sample[] = [];

  /** The page's clock can be a polyfill, with checkpoints of its own. */
  function now(): number {
    isReadingClock = true;
    const nowMs = clock.now();
    isReadingClock = false;
    return nowMs;
  }

  function forgetCalls(): void {
    while (calledSiteCount) callsBySite[calledSites[--calledSiteCount]!] = 0;
  }

  function sampleIntervalMs(): number {
    const forLongRun = (lastReadingMs - runStartMs) / INTERVALS_PER_RUN;
    return Math.max(SAMPLE_INTERVAL_MS, forLongRun, stackCostMs * INTERVAL_PER_STACK_COST);
  }

  function beginRun(): void {
    isRunning = true;
    runStartMs = lastReadingMs = now();
    nextSampleMs = runStartMs + sampleIntervalMs() / 2;
    queueEndOfRun!();
  }

  function claimOpenRun(): void {
    const startMs = runStartMs;
    const endMs = now();
    const taken = samples;
    if (!isRunning || endMs - startMs < LEAST_STALL_MS) return;
    const lazySamples = (): Claim[] => quietly(() => claimsOf(taken, startMs, endMs)) || [];
    quietly(() => publish({ source: 'stall', startMs, endMs, frames: [], samples: lazySamples }));
  }

  function endRunIfQuiet(): void {
    if (isCancelled) return;
    if (quietMicrotasks++ < MOST_QUIET_MICROTASKS) return queueEndOfRun!();
    claimOpenRun();
    if (samples.length) samples = [];
    isRunning = false;
    quietMicrotasks = closeLookCalls = 0;
    forgetCalls();
  }

  /**
   * Skipped calls always end at an entry, so samples taken there would blame the caller for the
   * time of its short callees. A close look puts the sample off to an arbitrary moment just ahead.
   */
  function isSampleDue(isEntry: boolean, gapMs: number): boolean {
    if (closeLookCalls) return lastReadingMs > closeLookEndMs || (isEntry && !--closeLookCalls);
    if (lastReadingMs < nextSampleMs) return false;
    if (!isEntry || gapMs >= CALLER_GAP_MS) return true;
    closeLookCalls = CLOSE_LOOK_CALLS;
    // Steps of the golden ratio spread evenly, and leave the app's `Math.random` alone.
    closeLookEndMs = lastReadingMs + ((samples.length * 0.618) % 1) * SLOW_GAP_MS;
    return false;
  }

  /** Samples are due at regular times, and each stands for half an interval on either side. */
  function addSample(error: Error, isEntry: boolean): void {
    const intervalMs = sampleIntervalMs();
    nextSampleMs += (Math.floor((lastReadingMs - nextSampleMs) / intervalMs) + 1) * intervalMs;
    samples.push({ endMs: nextSampleMs - intervalMs / 2, error, isEntry });
    closeLookCalls = 0;
    // A moving average. The limit keeps one context switch from thinning the samples.
    stackCostMs += (Math.min(now() - lastReadingMs, 1) - stackCostMs) / 16;
  }

  /** Its callers do something after calling it: JavaScriptCore drops the frame of a tail call. */
  function readClock(isEntry: boolean): void {
    if (isCancelled || isReadingClock) return;
    if (!isRunning) return beginRun();
    const nowMs = now();
    const gapMs = nowMs - lastReadingMs;
    lastReadingMs = nowMs;
    if (gapMs >= SLOW_GAP_MS) forgetCalls();
    if (!isSampleDue(isEntry, gapMs)) return;
    const appLimit = errorSettings.stackTraceLimit;
    try {
      if (appLimit !== undefined) errorSettings.stackTraceLimit = OWN_FRAMES + STACK_DEPTH;
      // The cheapest way to make the engine itself throw. core-js wraps `Error`, which adds frames
      // and cost, and WebKit 538 gives an error its stack only when it is thrown.
      throw '' in (nowMs as never);
    } catch (error) {
      if (errorSettings.stackTraceLimit !== appLimit) errorSettings.stackTraceLimit = appLimit;
      addSample(error as Error, isEntry);
    }
  }

  function isTimedCall(site: number): boolean {
    const calls = ++callsBySite[site]!;
    if (calls === 1) calledSites[calledSiteCount++] = site;
    const isPowerOfTwo = (calls & (calls - 1)) === 0;
    return isPowerOfTwo || closeLookCalls > 0;
  }

  function leave(): void {
    readClock(false);
    quietMicrotasks = 0;
  }

  const enter = named<Checkpoint>({
    __loopscopeOwn(site) {
      quietMicrotasks = 0;
      if (!isTimedCall(site)) return undefined;
      readClock(true);
      return leave;
    },
  });
  enter.loop = () => {
    if (isTimedCall(LOOP_SITE)) readClock(false);
    quietMicrotasks = 0;
  };

  // The function that started the probe has passed its checkpoint, and may now go on to block.
  if ('__lscp' in globals) beginRun();
  globals.__lscp = enter;
  return {
    claimOpenRun,
    cancel() {
      isCancelled = true;
      // Old engines are slow to look for a global that is missing.
      if (globals._debugIds) globals.__lscp = undefined;
      else delete globals.__lscp;
    },
  };
}
