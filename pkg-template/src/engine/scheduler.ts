// Queues the engine's callbacks. The engine decides what to queue and when.
import { type Cancel, clearTimer, findTimerSetter, listen } from '../clock.js';
import { unpatched } from '../compat/where-is-the-unpatched-function.js';

/** `Wake::SETTLE` in `src/host.rs`. */
const SETTLE = 1;

/** `Host` in `src/host.rs`. */
export interface Scheduler {
  /** Replaces the delay for which the engine holds long samples back. */
  holdMs?: number | undefined;
  timer(wake: number, delayMs: number): void;
  message(wake: number): void;
  microtask(wake: number): boolean;
  frame(wake: number): boolean;
  cancel(): void;
  stalled(startMs: number, durationMs: number): void;
  judged(rank: number): void;
}

export function createScheduler(
  onWake: (wake: number) => void,
  stalled: Scheduler['stalled'],
  judged: Scheduler['judged'],
): Scheduler {
  const callbacks: (() => void)[] = [];
  const timers: number[] = [];
  const setTimer = findTimerSetter();
  const requestFrame = unpatched(window as Window, 'requestAnimationFrame');
  const promise = unpatched(window as { Promise?: { resolve(): PromiseLike<void> } }, 'Promise');
  // A polyfill on an old engine runs its callbacks from a timer, which is no microtask.
  const resolved = promise && /\[native code]/.test(String(promise)) && promise.resolve();
  const then = resolved && unpatched(resolved, 'then');
  const frames: number[] = [];
  let sender: MessagePort | undefined;
  let stopReceiving: Cancel;

  // One function for each number, so that a sample leaves no closure behind. The frequent callers look first.
  const callback = (wake: number): (() => void) =>
    (callbacks[wake] ||= () => {
      timers[wake] = 0;
      onWake(wake);
    });

  return {
    timer(wake, delayMs) {
      if (timers[wake]) clearTimer(timers[wake]);
      timers[wake] = setTimer(
        callbacks[wake] || callback(wake),
        (wake === SETTLE && this.holdMs) || delayMs,
      );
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
    frame(wake) {
      frames[wake] = requestFrame.call(window, callbacks[wake] || callback(wake));
      return true;
    },
    cancel() {
      timers.splice(0, timers.length).forEach((id) => clearTimer(id));
      frames
        .splice(0, frames.length)
        .forEach((id) => unpatched(window as Window, 'cancelAnimationFrame').call(window, id));
      if (sender) {
        stopReceiving();
        sender.close();
      }
      sender = undefined;
    },
    stalled,
    judged,
  };
}
