// Measures video: the time to its first frame, rebuffers and dropped frames.
import { assign } from '../labels.js';
import { createPagePlugin } from '../page/lifecycle.js';
import type { VideoFollower } from '../page/video.js';
import type { Plugin, PluginHost, Stall } from '../types.js';
import { createFrameCounter } from './dropped-frames.js';
import { watchElements } from './element.js';
import { createView, type View } from './view.js';

/** The calls are for a player with no video element, such as AVPlay. None needs `this`. */
export interface Playback extends Plugin {
  /** The viewer has asked for a new video. */
  requested(): void;
  /** The picture moves: for the first time, or again. */
  playing(): void;
  /** The picture has stopped for lack of data. */
  buffering(): void;
  seeking(): void;
  paused(): void;
  /** The video has ended, failed or been closed. */
  ended(): void;
  /** The player's running counts, about once a second. `total` includes the dropped frames. */
  frames(total: number, dropped: number): void;
}

/** The context label `playback` after each call. */
const LABELS = {
  requested: 'buffering',
  playing: 'playing',
  buffering: 'buffering',
  seeking: 'buffering',
  paused: 'paused',
  ended: 'none',
};
type Call = keyof typeof LABELS;

/** Records the timings `video-start`, `rebuffer` with its two kinds, and `video-dropped`. */
export function playback(): Playback {
  const counter = createFrameCounter();
  let host: PluginHost | undefined;
  let view: View | undefined;
  let elements: VideoFollower | undefined;
  let lastCall: Call | undefined;

  function tell(call: Call): void {
    // A player may report its progress several times a second.
    if (call === 'playing' && lastCall === call) return;
    lastCall = call;
    if (call === 'requested') view?.ended();
    view?.[call]();
    counter.restart();
    host?.setContext({ playback: LABELS[call] });
  }

  const plugin = createPagePlugin(
    'playback',
    (given) => (host = given),
    (given) => {
      const watched = (view = createView(given));
      const follower = (elements = watchElements(given, watched, counter));
      counter.restart();
      // A native player may have gone on while the page was hidden.
      if (lastCall === 'playing') watched.playing();
      return () => {
        view = elements = undefined;
        follower.stop();
        watched.stop();
      };
    },
  ) as Playback;

  (Object.keys(LABELS) as Call[]).forEach((call) => (plugin[call] = () => tell(call)));
  return assign(plugin, {
    frames(total: number, dropped: number) {
      if (host && view?.isPlaying()) counter.read(host, { total, dropped });
    },
    context: () => elements?.forgetIfRemoved(),
    stall: (stall: Stall) => view?.stall(stall),
    close: counter.takeEvidence,
  });
}
