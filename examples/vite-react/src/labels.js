// Hooks that keep the probe's context in step with the page.
import { useEffect, useLayoutEffect, useState } from 'react';
import { probe } from './probe.js';

const IDLE_AFTER_MS = 2000;

/** Use a few fixed values, never a title or an id: each combination is a context, and a window holds 16. */
export function useProbeContext({ screen, playback, activity }) {
  // A layout effect runs before the browser lays out and paints, so that work counts towards the new context.
  useLayoutEffect(
    () => probe.setContext({ screen, playback, activity }),
    [screen, playback, activity]
  );
}

/** `navigating` while the viewer is pressing keys, else `idle`. */
export function useActivity() {
  const [activity, setActivity] = useState('idle');
  useEffect(() => {
    let timer;
    function onKey() {
      setActivity('navigating');
      clearTimeout(timer);
      timer = setTimeout(() => setActivity('idle'), IDLE_AFTER_MS);
    }
    window.addEventListener('keydown', onKey);
    return () => {
      window.removeEventListener('keydown', onKey);
      clearTimeout(timer);
    };
  }, []);
  return activity;
}
