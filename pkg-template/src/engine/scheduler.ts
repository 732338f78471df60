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

/** One for each wake-up's number, so that a sample leaves no closure behind. */
interface Callback {
  run(this: void): void;
  /** These two are 0 unless it waits for a timer or a frame. */
  timerId: number;
  frameId: number;
  dueMs: number;
  /** How many frames follow the one that is requested. */
  framesLeft: number;
}

export function createScheduler(
  clock: Clock,
  onWake: (wake: number, nowMs: number) => void,
  onInputFrame: () => void,
): Scheduler {
  const callbacks: Callback[] = [];
  const { set, clear } = findTimers();
  const requestFrame = unpatched(window as Window, 'requestAnimationFrame');
  const cancelFrame = unpatched(window as Window, 'cancelAnimationFrame');
  const promise = unpatched(window as { Promise?: { resolve(): PromiseLike<void> } }, 'Promise');
  // A polyfill on an old engine runs its callbacks from a timer, which is no microtask.
  const resolved = promise && /\[native code]/.test(String(promise)) && promise.resolve();
  const then = resolved && unpatched(resolved, 'then');
  let sender: MessagePort | undefined;
  let stopReceiving: Cancel;

  function createCallback(wake: number): Callback {
    const callback: Callback = { run, timerId: 0, frameId: 0, dueMs: Infinity, framesLeft: 0 };
    // This runs with cold caches, where each function and object costs more to reach than to use.
    // So most `lag` timers and most frames only read the clock.
    function run(): void {
      const nowMs = clock.now();
      const lateMs = nowMs - callback.dueMs;
      const canWait = wake < FIRST_LAG_TIMER ? callback.frameId : scheduler.spareTimers-- > 0;
      callback.timerId = callback.frameId = 0;
      if (callback.framesLeft) scheduler.frames(wake, callback.framesLeft, nowMs);
      if (canWait && lateMs < ON_TIME_MS && lateMs > -ON_TIME_MS) scheduler.kept.push(wake, nowMs);
      else onWake(wake, nowMs);
      if (wake === INPUT_FRAME) onInputFrame();
    }
    return (callbacks[wake] = callback);
  }

  const scheduler: Scheduler = {
    spareTimers: 0,
    kept: [],
    timer(wake, engineDelayMs) {
      const delayMs = (wake === SETTLE_TIMER && scheduler.holdMs) || engineDelayMs;
      const callback = callbacks[wake] || createCallback(wake);
      if (callback.timerId) clear(callback.timerId);
      callback.timerId = set(callback.run, delayMs);
      callback.dueMs = clock.now() + delayMs;
    },
    message(wake) {
      if (!sender) {
        const channel = new MessageChannel();
        sender = channel.port2;
        stopReceiving = listen(channel.port1, 'message', createCallback(wake).run);
        channel.port1.start();
      }
      sender.postMessage(0);
    },
    microtask(wake) {
      if (then) then.call(resolved, (callbacks[wake] || createCallback(wake)).run);
      return !!then;
    },
    frames(wake, count, sinceMs) {
      const callback = callbacks[wake] || createCallback(wake);
      // Only keys ask twice. The app may have cancelled their frame, along with its timers.
      if (callback.frameId) return onInputFrame();
      callback.dueMs = sinceMs + FRAME_MS;
      callback.framesLeft = count - 1;
      callback.frameId = requestFrame.call(window, callback.run);
    },
    cancel() {
      callbacks.splice(0).forEach(({ timerId, frameId }) => {
        if (timerId) clear(timerId);
        if (frameId) cancelFrame.call(window, frameId);
      });
      if (sender) {
        stopReceiving();
        sender.close();
      }
      sender = undefined;
    },
    firstDueMs: () =>
      callbacks.reduce(
        (first, { timerId, dueMs }) => (timerId ? Math.min(first, dueMs) : first),
        Infinity,
      ),
  };
  return scheduler;
}
