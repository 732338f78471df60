// `getVideoPlaybackQuality` came with Chromium 80. Older sets have prefixed counters, which webOS 3
// puts on the element and not on its prototype.

interface PrefixedVideo {
  webkitDecodedFrameCount: number;
  webkitDroppedFrameCount: number;
}

/** Running counts. `total` includes the dropped frames. */
export interface FrameCounts {
  total: number;
  dropped: number;
}

/** Both are undefined on an engine with no counters. */
export function frameCountsOf(video: HTMLVideoElement): FrameCounts {
  const quality = video.getVideoPlaybackQuality?.();
  const prefixed = video as unknown as PrefixedVideo;
  return quality
    ? { total: quality.totalVideoFrames, dropped: quality.droppedVideoFrames }
    : { total: prefixed.webkitDecodedFrameCount, dropped: prefixed.webkitDroppedFrameCount };
}
