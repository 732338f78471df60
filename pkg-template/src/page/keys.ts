// Key presses. Only their time is read, never which key it was.
import { type Cancel, now } from '../clock.js';
import { ageOf } from '../compat/how-old-is-the-event.js';
import { listenTo } from './events.js';

export function listenToPresses(onPress: (pressedMs: number, isRepeat: boolean) => void): Cancel {
  let hasRealKeys = false;
  return listenTo(window, ['keydown'], (event) => {
    // Blits passes a press on as a second event. But some apps make all their key events, from a
    // gamepad or a native shell, so scripted ones count until a real one is seen.
    if (hasRealKeys && !event.isTrusted) return;
    hasRealKeys = event.isTrusted;
    const nowMs = now();
    onPress(nowMs - Math.max(ageOf(event, nowMs), 0), (event as KeyboardEvent).repeat);
  });
}
