// The label `activity`, from the remote.
import { type Cancel, clearTimer, now, setTimer } from '../clock.js';
import { cancelAll, listenTo } from '../page/events.js';
import { listenToPresses } from '../page/keys.js';

export type Activity = 'idle' | 'navigating' | 'holding';

const IDLE_AFTER_MS = 2000;
/** Moving the timer now and then is cheaper than moving it at each press, or letting it run. */
const MOVES_TIMER_AFTER_MS = 1500;
/** Not every remote sets `repeat`. A press this soon after one that was not released is one. */
const REPEAT_WITHIN_MS = 200;

export function watchActivity(onChange: (activity: Activity) => void): Cancel {
  let activity: Activity = 'idle';
  let lastPressMs = 0;
  let isKeyDown = false;
  let timer: number | undefined;
  let timerSetMs = 0;
  /** There from the first quick press until the next rest. Slower ones need no `keyup`. */
  let stopListeningToUps: Cancel | undefined;

  function set(next: Activity): void {
    if (next !== activity) onChange((activity = next));
  }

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
      if (!timer || pressedMs - timerSetMs > MOVES_TIMER_AFTER_MS) {
        timer = setTimer(awaitIdle, IDLE_AFTER_MS, timer);
        timerSetMs = pressedMs;
      }
      set(isHeld ? 'holding' : 'navigating');
    }),
    () => stopListeningToUps?.(),
    () => clearTimer(timer),
  ]);
}
