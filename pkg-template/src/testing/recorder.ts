// The part of a latency test that runs in the page: starts the app's probe with test settings and
// keeps what it finds.
import { assign } from '../labels.js';
import type { Options, Probe, Status, Summary } from '../types.js';
import { memorySink } from './memory-sink.js';

/** The densest that the probe allows. */
const TEST_SAMPLE_INTERVAL_MS = 10;
/** Short, so that few contexts share a window and none overflows. */
const TEST_FLUSH_INTERVAL_MS = 2000;

/** Plain data, so that it can leave the page. */
export interface Recording {
  /** The probe's status just before `finish`. */
  status: Status | 'never-started';
  /** The messages of the errors that the probe reported. */
  errors: string[];
  summaries: Summary[];
}

export interface Recorder {
  /** Calls `start` with the app's options, changed to sample densely and to send nothing. */
  start(
    start: (options: Options) => Probe,
    options: Omit<Options, 'sink'> & Partial<Options>,
  ): Probe;
  /** Stops the probe and gives `done` the recording. `new Promise(recorder.finish)` works. */
  finish(done: (recording: Recording) => void): void;
}

export function createRecorder(): Recorder {
  const sink = memorySink();
  const errors: string[] = [];
  // An app may start more than once, as React's strict mode does with effects.
  const probes: Probe[] = [];

  return {
    start(start, options) {
      const probe = start(
        assign(assign({} as Options, options || {}), {
          sink,
          sampleIntervalMs: TEST_SAMPLE_INTERVAL_MS,
          flushIntervalMs: TEST_FLUSH_INTERVAL_MS,
          sampleRate: 1,
          persist: false,
          onError(error) {
            errors.push(error.message);
            options?.onError?.(error);
          },
        }),
      );
      probes.push(probe);
      return probe;
    },
    finish(done) {
      const status = probes[probes.length - 1]?.status() || 'never-started';
      let waiting = probes.length + 1;
      const onStopped = (): void => {
        if (!--waiting) done({ status, errors: errors.slice(), summaries: sink.summaries.slice() });
      };
      // Unlike `flush`, `stop` counts the samples that are still waiting, so a stall at the very
      // end is not missed.
      probes.forEach((probe) => probe.stop(onStopped));
      onStopped();
    },
  };
}
