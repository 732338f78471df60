// Turns a player's running counts of frames into the share that it dropped.
import { now } from '../clock.js';
import type { FrameCounts } from '../compat/how-many-frames-were-dropped.js';
import type { PluginHost } from '../types.js';

/** `summary.plugins.playback`: the frames of one window that played with no seek or pause near. */
export interface PlaybackEvidence {
  /** Those that were shown and those that were dropped. */
  frames: number;
  /** Absent while the platform's counter has never moved: on some sets it never does. */
  droppedFrames?: number;
}

export interface FrameCounter {
  /** Playback was interrupted. What the counters add up to a moment from now is left out. */
  restart(): void;
  isDue(): boolean;
  read(host: PluginHost, counts: FrameCounts): void;
  takeEvidence(): PlaybackEvidence | undefined;
}

const STRETCH_MS = 2000;
/** Some TVs count the frames that a seek skips as dropped, a little after it. */
const AFTER_SEEK_MS = 1000;
/** Bounds the work of recording them all at once. */
const MOST_UNCONFIRMED_STRETCHES = 300;

export function createFrameCounter(): FrameCounter {
  let last: FrameCounts | undefined;
  let dueMs = 0;
  let hasCounterMoved = false;
  /** Stretches with no drop, which mean something only once the counter is known to work. */
  let unconfirmed = 0;
  let frames = 0;
  let droppedFrames = 0;

  const isDue = (): boolean => now() >= dueMs;

  return {
    restart() {
      last = undefined;
      dueMs = now() + AFTER_SEEK_MS;
    },
    isDue,
    read(host, { total, dropped }) {
      if (!isDue()) return;
      const before = last;
      last = { total, dropped };
      dueMs = now() + STRETCH_MS;
      hasCounterMoved ||= dropped > 0;
      if (!before) return;
      const newFrames = total - before.total;
      const newDrops = dropped - before.dropped;
      // A counter that stands still, was reset or is no number says nothing.
      if (!(newFrames > 0 && newDrops >= 0 && newDrops <= newFrames)) return;
      frames += newFrames;
      droppedFrames += newDrops;
      if (!hasCounterMoved) {
        unconfirmed = Math.min(unconfirmed + 1, MOST_UNCONFIRMED_STRETCHES);
        return;
      }
      for (; unconfirmed > 0; unconfirmed--) host.record('video-dropped', 0);
      host.record('video-dropped', (1000 * newDrops) / newFrames);
    },
    takeEvidence() {
      const evidence = hasCounterMoved ? { frames, droppedFrames } : { frames };
      frames = droppedFrames = 0;
      return evidence.frames ? evidence : undefined;
    },
  };
}
