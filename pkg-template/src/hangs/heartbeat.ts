// Notices that the whole process stood still: a Worker keeps time through a blocked main thread, but not through that.
import type { Cancel } from '../clock.js';
import { quietly } from '../errors.js';

const BEAT_MS = 250;
/** The core holds back samples of over a second, so any stop that long must be noticed. */
const SILENCE_MS = 1000;

/** It speaks only after a silence, so that it costs the main thread nothing. */
const WORKER_SOURCE =
  'var clock=self.performance&&performance.now?performance:Date,last=clock.now();' +
  'setInterval(function(){var now=clock.now();' +
  `if(now-last>${SILENCE_MS})postMessage(now-last);last=now},${BEAT_MS})`;

/** `undefined` where no Worker can be made. */
export function startHeartbeat(onSilence: (silenceMs: number) => void): Cancel | undefined {
  const url = quietly(() =>
    URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' })),
  );
  if (!url) return undefined;
  const worker = quietly(() => new Worker(url));
  const cancel = (): void => {
    if (worker) {
      worker.onmessage = null;
      worker.terminate();
    }
    URL.revokeObjectURL(url);
  };
  if (!worker) return void cancel();
  worker.onmessage = (event) => quietly(() => onSilence(event.data as number));
  // Otherwise the error goes on to the app's `window.onerror`.
  worker.onerror = (event) => event.preventDefault();
  return cancel;
}
