// Times the callbacks of timers and animation frames.
import type { Cancel } from '../clock.js';
import { createFrame, frameOfCallback } from './frame.js';
import { named } from './own-frames.js';
import { type Method, patch } from './patch.js';
import { beginSpan, endSpan } from './span.js';
import type { HangFrame } from './types.js';

function timed(scheduler: string, callback: Method): Method {
  const describe = (): HangFrame[] => [createFrame(scheduler), frameOfCallback(callback)];
  return named<Method>({
    __loopscopeWrapper(...args) {
      const openSpans = beginSpan('callback', describe);
      try {
        return callback.apply(this, args);
      } finally {
        endSpan(openSpans);
      }
    },
  });
}

export function watchTimers(): Cancel[] {
  return ['setTimeout', 'setInterval', 'requestAnimationFrame'].map((name) =>
    patch(window, name, (original, receiver, args) => {
      // Anything else is the engine's to evaluate or to refuse.
      if (typeof args[0] === 'function') args[0] = timed(name, args[0] as Method);
      return original.apply(receiver, args);
    }),
  );
}
