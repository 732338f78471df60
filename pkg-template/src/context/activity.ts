// The label `activity`, from the remote.
import { type Cancel, clearTimer, now, setTimer } from '../clock.js';
import { cancelAll, listenTo } from '../page/events.js';
import { listenToPresses } from '../page/keys.js';

export type Activity = 'idle' | 'navigating' | 'holding';

const IDLE_AFTER_MS = 2000;
/** Not every remote sets `repeat`. A press this soon after one that was not released is one. */
const REPEAT_WITHIN_MS = 200;

export function watchActivity(onChange: (activity: Activity) => void): Cancel {
  let activity: Activity = 'idle';
  let lastPressMs = 0;
  let isKeyDown = false;
  let timer: number | undefined;
  /** There from the first quick press until the next rest. Slower ones need no `keyup`. */
  let stopListeningToUps: Cancel | undefined;

  function set(next: Activity): void {
    if (next !== activity) onChange((activity = next));
  }

  /** One timer serves a run of presses, which is cheaper than a new one for each. */
  function awaitIdle(): void {
    const leftMs = lastPressMs + IDLE_AFTER_MS - now();
    timer = leftMs >= 1 ? setTimer(awaitIdle, leftMs) : undefined;
    if (timer) return;
    stopListeningToUps?.();
    stopListeningToUps = undefined;
    isKeyDown = false;
    set('idle');
  }

  function onKeyUp(): void {
    isKeyDown = false;
    if (activity === 'holding') set('navigating');
  }

  return cancelAll([
    listenToPresses((pressedMs, isRepeat) => {
      const isQuick = pressedMs - lastPressMs < REPEAT_WITHIN_MS;
      const isHeld = isRepeat || (isKeyDown && isQuick);
      if (isRepeat || isQuick) stopListeningToUps ||= listenTo(window, ['keyup'], onKeyUp);
      isKeyDown = !!stopListeningToUps;
      lastPressMs = pressedMs;
      timer ||= setTimer(awaitIdle, IDLE_AFTER_MS);
      set(isHeld ? 'holding' : 'navigating');
    }),
    () => stopListeningToUps?.(),
    () => clearTimer(timer),
  ]);
}
