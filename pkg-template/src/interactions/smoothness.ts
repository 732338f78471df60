// Times each frame of a short burst that a press starts. Between bursts no frame is requested.
import type { Cancel } from '../clock.js';
import { requestFrame } from '../page/events.js';
import type { PluginHost } from '../types.js';

export interface FrameBursts {
  press(): void;
  stop: Cancel;
}

/** About as long as the animation of a moving focus. */
const BURST_MS = 300;
/** Frames can stop while timers go on, as when another app covers the page. */
const LONGEST_FRAME_MS = 30000;

/** The first press starts a burst, and from then on one in `pressesPerBurst`. */
export function timeFrameBursts(host: PluginHost, pressesPerBurst: number): FrameBursts {
  let pressesToSkip = 0;
  let cancelFrame: Cancel | undefined;

  function runBurst(firstMs: number, previousMs: number): void {
    cancelFrame = requestFrame((frameMs) => {
      cancelFrame = undefined;
      if (frameMs - firstMs < BURST_MS) runBurst(firstMs, frameMs);
      const ms = frameMs - previousMs;
      if (ms > 0 && ms < LONGEST_FRAME_MS) host.record('navigation-frame', ms);
    });
  }

  return {
    press() {
      if (pressesToSkip-- > 0 || cancelFrame) return;
      pressesToSkip = pressesPerBurst - 1;
      cancelFrame = requestFrame((frameMs) => runBurst(frameMs, frameMs));
    },
    stop: () => cancelFrame?.(),
  };
}
