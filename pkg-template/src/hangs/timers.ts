// Times the callbacks of timers and animation frames.
import type { Cancel } from '../clock.js';
import { createFrame, frameOfCallback } from './frame.js';
import { type Method, patch } from './patch.js';
import { timed } from './span.js';
import type { HangFrame } from './types.js';

export function watchTimers(): Cancel[] {
  return ['setTimeout', 'setInterval', 'requestAnimationFrame'].map((name) =>
    patch(window, name, (original, receiver, args) => {
      const callback = args[0];
      // Anything else is the engine's to evaluate or to refuse.
      if (typeof callback === 'function') {
        const describe = (): HangFrame[] => [createFrame(name), frameOfCallback(callback)];
        args[0] = function (this: unknown, ...given: unknown[]) {
          return timed('callback', describe, () => (callback as Method).apply(this, given));
        };
      }
      return original.apply(receiver, args);
    }),
  );
}
