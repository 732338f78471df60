// Keeps the engine's sampling profiler running, and finds the call stacks of a stall in its traces.
import { pageClock } from '../clock.js';
import { quietly } from '../errors.js';
import { createFrame } from './frame.js';
import { createAppFrameFilter } from './own-frames.js';
import type { Claim, HangFrame } from './types.js';

const SAMPLE_INTERVAL_MS = 10;
const BUFFER_SAMPLES = 3000;
/** A starved sampler leaves holes, and one sample cannot speak for a long one. */
const MOST_SAMPLE_MS = 100;
/** The blame goes to the innermost function that, with what it calls, has this much of a stall. */
const BLAME_SHARE = 0.2;

interface Trace {
  resources: string[];
  frames: { name: string; resourceId?: number; line?: number; column?: number }[];
  stacks: { frameId: number; parentId?: number }[];
  samples: { timestamp: number; stackId?: number }[];
}

interface EngineProfiler {
  stop(): PromiseLike<Trace>;
  addEventListener(type: string, listener: () => void): void;
}

declare const Profiler: new (options: {
  sampleInterval: number;
  maxBufferSize: number;
}) => EngineProfiler;

export interface Sampler {
  /** Fetches the samples so far, which takes a task or two. */
  collect(done: () => void): void;
  claims(startMs: number, endMs: number): Claim[];
  /** Frees the traces that end before `timeMs`. */
  forget(timeMs: number): void;
  cancel(): void;
}

function frameOf(trace: Trace, stackId: number): HangFrame {
  const { name, resourceId, line, column } = trace.frames[trace.stacks[stackId]!.frameId]!;
  const url = resourceId === undefined ? undefined : trace.resources[resourceId];
  return createFrame(name, url, line, column);
}

function claimsIn(trace: Trace, fromMs: number, toMs: number): Claim[] {
  const inclusiveMs: Record<number, number> = {};
  const runs: { startMs: number; endMs: number; path: number[] }[] = [];
  let lastId: number | undefined;
  trace.samples.forEach(({ timestamp, stackId }, index) => {
    const nextMs = trace.samples[index + 1]?.timestamp ?? timestamp + SAMPLE_INTERVAL_MS;
    // A stall's first sample also stands for the part of an interval before it.
    const isFirst = !runs.length && timestamp - fromMs < 2 * SAMPLE_INTERVAL_MS;
    const startMs = isFirst ? fromMs : timestamp;
    const endMs = Math.min(nextMs, timestamp + MOST_SAMPLE_MS, toMs);
    if (stackId === undefined || timestamp < fromMs || endMs <= startMs) return;
    const path: number[] = [];
    for (let id: number | undefined = stackId; id !== undefined; id = trace.stacks[id]!.parentId) {
      inclusiveMs[id] = (inclusiveMs[id] || 0) + endMs - startMs;
      path.push(id);
    }
    const last = runs[runs.length - 1];
    if (last && lastId === stackId && last.endMs === startMs) last.endMs = endMs;
    else runs.push({ startMs, endMs, path: path.reverse() });
    lastId = stackId;
  });
  const claims = runs.map(({ startMs, endMs, path }): Claim => {
    const isAppFrame = createAppFrameFilter();
    const frames: HangFrame[] = [];
    let blame = 0;
    path.forEach((id) => {
      const frame = frameOf(trace, id);
      if (!isAppFrame(frame)) return;
      // A frame without a script is the browser's own, and only its caller can be changed.
      if (frame.url && inclusiveMs[id]! >= BLAME_SHARE * (toMs - fromMs)) blame = frames.length;
      frames.push(frame);
    });
    return { source: 'profile', startMs, endMs, frames, blame };
  });
  return claims.filter(({ frames }) => frames.length > 0);
}

/** `undefined` where the engine has no profiler, or the page lacks the header that allows it. */
export function startSampler(): Sampler | undefined {
  let traces: { trace: Trace; endMs: number }[] = [];
  let current = begin();

  function begin(): EngineProfiler | undefined {
    return quietly(() => {
      const profiler = new Profiler({
        sampleInterval: SAMPLE_INTERVAL_MS,
        maxBufferSize: BUFFER_SAMPLES,
      });
      profiler.addEventListener(
        'samplebufferfull',
        () => profiler === current && collect(() => {}),
      );
      return profiler;
    });
  }

  function finish(profiler: EngineProfiler | undefined, done: () => void): void {
    const endMs = pageClock().now();
    const keep = (trace: Trace): void => {
      // A stall can lie across two traces; older ones are kept only by a page that never settles.
      if (current) traces = traces.slice(-2).concat({ trace, endMs });
      done();
    };
    const isStopping = quietly(() => profiler?.stop().then(keep, done));
    if (!isStopping) done();
  }

  function collect(done: () => void): void {
    const previous = current;
    // Starting the next one first spares the engine from listing all compiled code again.
    current &&= begin();
    finish(previous, done);
  }

  return (
    current && {
      collect,
      claims: (startMs, endMs) =>
        traces.reduce<Claim[]>((all, { trace }) => all.concat(claimsIn(trace, startMs, endMs)), []),
      forget: (timeMs) => (traces = traces.filter(({ endMs }) => endMs >= timeMs)),
      cancel() {
        finish(current, () => {});
        current = undefined;
        traces = [];
      },
    }
  );
}
