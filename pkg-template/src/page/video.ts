// Follows one video element at a time: the one that was last asked to play.
import type { Cancel } from '../clock.js';
import { listenTo } from './events.js';

/** An event's type, or `removed` once the element has left the page or another has taken over. */
export type VideoListener = (type: string, video: HTMLVideoElement) => void;

export interface VideoFollower {
  /** A paused element leaves the page with no event, so its owner must ask now and then. */
  forgetIfRemoved(): void;
  stop: Cancel;
}

const STARTS = ['loadstart', 'play', 'playing'];
const CHANGES = ['waiting', 'pause', 'ended', 'emptied', 'error'];

export function followVideo(furtherTypes: string[], onEvent: VideoListener): VideoFollower {
  let followed: HTMLVideoElement | undefined;
  let stopFollowing: Cancel | undefined;

  function forget(): void {
    stopFollowing?.();
    if (followed) onEvent('removed', followed);
    followed = stopFollowing = undefined;
  }

  function forgetIfRemoved(): void {
    if (followed && !document.documentElement.contains(followed)) forget();
  }

  /** Listens on the element itself, since its events no longer reach the window once it is out. */
  function follow(video: HTMLVideoElement): void {
    forget();
    followed = video;
    stopFollowing = listenTo(video, STARTS.concat(CHANGES, furtherTypes), ({ type, target }) => {
      if (type === 'pause') forgetIfRemoved();
      // The error of a subtitle track or of one of several sources passes through here too.
      if (target === followed) onEvent(type, video);
    });
  }

  const stopListening = listenTo(window, STARTS, ({ type, target }) => {
    const video = target as HTMLVideoElement;
    const isAskedToPlay = type !== 'loadstart' || video.autoplay;
    if (video.tagName === 'VIDEO' && isAskedToPlay && video !== followed) follow(video);
  });

  [].forEach.call(document.querySelectorAll('video'), (video: HTMLVideoElement) => {
    if (video.paused) return;
    follow(video);
    // Its start was missed. HAVE_FUTURE_DATA is 3.
    onEvent(video.readyState < 3 ? 'waiting' : 'playing', video);
  });

  return {
    forgetIfRemoved,
    stop() {
      stopListening();
      stopFollowing?.();
    },
  };
}
