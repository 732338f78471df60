// Reads a viewing from the events of a video element.
//
// Events wait behind a blocked main thread, so a picture that froze for seconds can give `waiting`
// and `playing` a moment apart. The video's own clock tells when it really stopped.
import { now } from '../clock.js';
import { frameCountsOf } from '../compat/how-many-frames-were-dropped.js';
import { followVideo, type VideoFollower } from '../page/video.js';
import type { PluginHost } from '../types.js';
import type { FrameCounter } from './dropped-frames.js';
import type { View } from './view.js';

/** The video was at `positionS` at the time `atMs`. */
interface Reading {
  atMs: number;
  positionS: number;
}

/** The standard has `timeupdate` come at least this often while a video plays. */
const UPDATE_INTERVAL_MS = 250;
/** The latest can be from after the picture stopped. */
const READINGS_KEPT = 3;
const HAVE_FUTURE_DATA = 3;

export function watchElements(host: PluginHost, view: View, counter: FrameCounter): VideoFollower {
  let readings: Reading[] = [];
  let lastPositionS = NaN;

  /** When the video will have reached its present position, had it played on from `reading`. */
  function arrivalMs(video: HTMLVideoElement, { atMs, positionS }: Reading): number {
    return atMs + (1000 * (video.currentTime - positionS)) / (video.playbackRate || 1);
  }

  function noteProgress(video: HTMLVideoElement): void {
    const last = readings[readings.length - 1];
    const nowMs = now();
    if (last?.positionS === video.currentTime) return;
    // The video played on while no event came, so the thread was blocked. `lag` may have missed it.
    if (last && arrivalMs(video, last) - last.atMs > 2 * UPDATE_INTERVAL_MS) {
      const startMs = last.atMs + UPDATE_INTERVAL_MS;
      view.stall({ startMs, durationMs: nowMs - startMs });
    }
    readings = readings.concat({ atMs: nowMs, positionS: video.currentTime }).slice(-READINGS_KEPT);
  }

  function onTimeUpdate(video: HTMLVideoElement): void {
    if (video.seeking || video.paused) return;
    // After a seek within the buffer there is no `playing` event.
    const isMoving = video.readyState >= HAVE_FUTURE_DATA && video.currentTime > lastPositionS;
    if (!view.isPlaying() && isMoving) view.playing();
    if (!view.isPlaying()) return;
    noteProgress(video);
    if (counter.isDue()) counter.read(host, frameCountsOf(video));
  }

  function onInterruption(type: string, video: HTMLVideoElement): void {
    if (type === 'play' || (type === 'loadstart' && video.autoplay)) view.requested();
    else if (type === 'playing') view.playing();
    else if (type === 'pause') view.paused();
    else if (type === 'seeking' || (type === 'waiting' && video.seeking)) view.seeking();
    else if (type === 'waiting') {
      if (view.isPlaying()) noteProgress(video);
      const arrivals = readings.map((reading) => arrivalMs(video, reading));
      view.buffering(Math.min.apply(null, arrivals));
    } else if (type !== 'loadstart' && type !== 'ratechange') view.ended();
    readings = [];
    counter.restart();
  }

  return followVideo(['seeking', 'timeupdate', 'ratechange'], (type, video) => {
    if (type === 'timeupdate') onTimeUpdate(video);
    else onInterruption(type, video);
    lastPositionS = video.currentTime;
  });
}
