// Notices that the whole process stood still: a Worker keeps time through a blocked main thread,
// but not through that.
import { pageClock } from '../clock.js';
import { quietly } from '../errors.js';

const BEAT_MS = 250;
/** The core holds back samples of over a second, so any stop that long must be noticed. */
const SILENCE_MS = 1000;
/** By this long after a stop, the Worker has had a beat and its report has arrived. */
const REPORT_DELAY_MS = 400;

/** It says 0 when it begins, and then speaks only after a silence: the main thread pays nothing. */
const WORKER_SOURCE =
  'var clock=self.performance&&performance.now?performance:Date,last=clock.now();postMessage(0);' +
  'setInterval(function(){var now=clock.now();' +
  `if(now-last>${SILENCE_MS})postMessage(now-last);last=now},${BEAT_MS})`;

export interface Heartbeat {
  /** Whether a stop of the process between these times would have been reported by now. */
  hasWatched(startMs: number, endMs: number): boolean;
  cancel(): void;
}

/** `undefined` where no Worker can be made. */
export function startHeartbeat(onSilence: (silenceMs: number) => void): Heartbeat | undefined {
  const url = quietly(() =>
    URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' })),
  );
  if (!url) return undefined;
  const worker = quietly(() => new Worker(url));
  if (!worker) {
    URL.revokeObjectURL(url);
    return undefined;
  }
  let beatingSinceMs = Infinity;
  worker.onmessage = ({ data: silenceMs }: MessageEvent<number>) => {
    beatingSinceMs = pageClock().now();
    if (silenceMs) quietly(() => onSilence(silenceMs));
  };
  // Otherwise the error goes on to the app's `window.onerror`.
  worker.onerror = (event) => event.preventDefault();
  return {
    hasWatched: (startMs, endMs) =>
      beatingSinceMs <= startMs && pageClock().now() >= endMs + REPORT_DELAY_MS,
    cancel() {
      worker.onmessage = null;
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}
