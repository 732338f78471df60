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
/** A test's stand-in for frames may never let time pass. */
const MOST_FRAMES = 100;
/** Frames can stop while timers go on, as when another app covers the page. */
const LONGEST_FRAME_MS = 30000;

/** The first press starts a burst, and from then on one in `pressesPerBurst`. */
export function timeFrameBursts(host: PluginHost, pressesPerBurst: number): FrameBursts {
  let pressesToSkip = 0;
  let cancelFrame: Cancel | undefined;
  /** When each frame of the burst began. They are recorded at its end, to keep its frames light. */
  let framesMs: number[] = [];

  function onFrame(frameMs: number): void {
    framesMs.push(frameMs);
    const isOver = !(frameMs - framesMs[0]! < BURST_MS) || framesMs.length > MOST_FRAMES;
    cancelFrame = isOver ? undefined : requestFrame(onFrame);
    if (!isOver) return;
    framesMs.slice(1).forEach((endMs, index) => {
      const ms = endMs - framesMs[index]!;
      if (ms > 0 && ms < LONGEST_FRAME_MS) host.record('navigation-frame', ms);
    });
  }

  return {
    press() {
      if (pressesToSkip-- > 0 || cancelFrame) return;
      pressesToSkip = pressesPerBurst - 1;
      framesMs = [];
      cancelFrame = requestFrame(onFrame);
    },
    stop: () => cancelFrame?.(),
  };
}
