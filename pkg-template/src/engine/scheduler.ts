// Queues the engine's callbacks. The engine decides what to queue and when.
import { type Cancel, type Clock, findTimers, listen } from '../clock.js';
import { unpatched } from '../compat/where-is-the-unpatched-function.js';
import { FIRST_LAG_TIMER, INPUT_FRAME, SETTLE_TIMER } from './types.js';

/** A `lag` timer or a frame this near to its time is neither a stall nor a sign of sleep. */
const ON_TIME_MS = 20;
const FRAME_MS = 17;

/** The part of `Host` in `src/host.rs` that queues callbacks. */
export interface Scheduler {
  /** Replaces the delay for which the engine holds long samples back. */
  holdMs?: number | undefined;
  /** So many more `lag` wake-ups that are on time go into `kept`, and not to `onWake`. */
  spareTimers: number;
  /** What the engine has yet to hear of: each wake-up's number, followed by its time. */
  kept: number[];
  timer(wake: number, delayMs: number): void;
  message(wake: number): void;
  microtask(wake: number): boolean;
  /** An earlier request for `wake` that still waits stands for this one too. */
  frames(wake: number, count: number, sinceMs: number): void;
  cancel(): void;
  /** When the earliest timer that has not run is due. `Infinity` if there is none. */
  firstDueMs(): number;
}

export function createScheduler(
  clock: Clock,
  onWake: (wake: number, nowMs: number) => void,
  onInputFrame: () => void,
): Scheduler {
  const callbacks: (() => void)[] = [];
  const timers: number[] = [];
  const dueMs: number[] = [];
  const frames: number[] = [];
  /** How many frames follow the one that is requested. */
  const framesLeft: number[] = [];
  const { set, clear } = findTimers();
  const requestFrame = unpatched(window as Window, 'requestAnimationFrame');
  const cancelFrame = unpatched(window as Window, 'cancelAnimationFrame');
  const promise = unpatched(window as { Promise?: { resolve(): PromiseLike<void> } }, 'Promise');
  // A polyfill on an old engine runs its callbacks from a timer, which is no microtask.
  const resolved = promise && /\[native code]/.test(String(promise)) && promise.resolve();
  const then = resolved && unpatched(resolved, 'then');
  let sender: MessagePort | undefined;
  let stopReceiving: Cancel;

  /** One function for each number, so that a sample leaves no closure behind. */
  function callback(wake: number): () => void {
    return (callbacks[wake] ||= () => {
      // This runs with cold caches, where a function costs more to enter than to run. So most `lag`
      // timers and most frames only read the clock.
      const nowMs = clock.now();
      const lateMs = nowMs - dueMs[wake]!;
      const canWait = wake < FIRST_LAG_TIMER ? frames[wake] : scheduler.spareTimers-- > 0;
      timers[wake] = frames[wake] = 0;
      if (framesLeft[wake]) scheduler.frames(wake, framesLeft[wake], nowMs);
      if (canWait && lateMs < ON_TIME_MS && lateMs > -ON_TIME_MS) scheduler.kept.push(wake, nowMs);
      else onWake(wake, nowMs);
      if (wake === INPUT_FRAME) onInputFrame();
    });
  }

  const scheduler: Scheduler = {
    spareTimers: 0,
    kept: [],
    timer(wake, engineDelayMs) {
      const delayMs = (wake === SETTLE_TIMER && scheduler.holdMs) || engineDelayMs;
      if (timers[wake]) clear(timers[wake]);
      timers[wake] = set(callback(wake), delayMs);
      dueMs[wake] = clock.now() + delayMs;
    },
    message(wake) {
      if (!sender) {
        const channel = new MessageChannel();
        sender = channel.port2;
        stopReceiving = listen(channel.port1, 'message', callback(wake));
        channel.port1.start();
      }
      sender.postMessage(0);
    },
    microtask(wake) {
      if (then) then.call(resolved, callback(wake));
      return !!then;
    },
    frames(wake, count, sinceMs) {
      // Only keys ask twice. The app may have cancelled their frame, along with its timers.
      if (frames[wake]) return onInputFrame();
      dueMs[wake] = sinceMs + FRAME_MS;
      framesLeft[wake] = count - 1;
      frames[wake] = requestFrame.call(window, callbacks[wake] || callback(wake));
    },
    cancel() {
      timers.forEach((id) => id && clear(id));
      frames.forEach((id) => id && cancelFrame.call(window, id));
      timers.length = frames.length = 0;
      if (sender) {
        stopReceiving();
        sender.close();
      }
      sender = undefined;
    },
    firstDueMs: () =>
      timers.reduce((first, id, wake) => (id ? Math.min(first, dueMs[wake]!) : first), Infinity),
  };
  return scheduler;
}
