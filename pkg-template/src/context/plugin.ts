// Labels samples with the screen, what the viewer is doing and the state of the video.
import { cancelAll } from '../page/events.js';
import { checkOptions, createPagePlugin } from '../page/lifecycle.js';
import { followVideo } from '../page/video.js';
import type { Plugin } from '../types.js';
import { watchActivity } from './activity.js';
import { createScreenNamer, type ScreenRule, watchRoute } from './screen.js';

export interface AutoContextOptions {
  /** The app's own rule for naming screens. */
  screen?: ScreenRule;
}

const PLAYBACK_AFTER: Record<string, string | undefined> = {
  play: 'buffering',
  waiting: 'buffering',
  playing: 'playing',
  pause: 'paused',
  ended: 'none',
  emptied: 'none',
  error: 'none',
  removed: 'none',
};

/** Sets the labels `screen`, `activity` and `playback`. A label that the app sets itself wins. */
export function autoContext(options: AutoContextOptions = {}): Plugin {
  let nameScreen: () => string;
  let hasSeenVideo = false;

  function prepare(): void {
    checkOptions('autoContext', options, { screen: 'function' });
    nameScreen = createScreenNamer(options.screen);
  }

  return createPagePlugin('context', prepare, (host) => {
    host.setContext({ screen: nameScreen(), activity: 'idle' });
    // Otherwise the label is left alone: it may come from the calls for a native player.
    if (hasSeenVideo || !host.context().playback) host.setContext({ playback: 'none' });

    const video = followVideo([], (type) => {
      hasSeenVideo = true;
      if (PLAYBACK_AFTER[type]) host.setContext({ playback: PLAYBACK_AFTER[type] });
    });
    return cancelAll([
      watchRoute(() => {
        video.forgetIfRemoved();
        host.setContext({ screen: nameScreen() });
      }),
      watchActivity((activity) => {
        video.forgetIfRemoved();
        host.setContext({ activity });
      }),
      video.stop,
    ]);
  });
}
