// Times how long the page takes to respond: from a press or a screen change to the last paint
// before it goes quiet. Work in later tasks counts, so the end is known only afterwards.
import { type Cancel, clearTimer, now, setTimer } from '../clock.js';
import { requestFrame } from '../page/events.js';
import type { PluginHost } from '../types.js';
import { watchDom } from './dom-changes.js';
import { createPressSampler } from './press-sampler.js';
import { createTickers, isImmediate, lastPaint, type Paint, type Response } from './response.js';
import { openTaskQueue } from './task-queue.js';

export interface Responses {
  press(pressedMs: number): void;
  screenChanged(): void;
  busy(): void;
  settled(): void;
  stop: Cancel;
}

/** A new screen often waits for the network, so it may be quiet for this many times longer. */
const SCREEN_QUIET_FACTOR = 2;
const BUSY_CHECK_MS = 100;
/** The longest that the skipped presses of one run can take. */
const SKIPPED_MS = 2000;
/** React works in slices of 5 ms, and an idle thread delivers a message in about 1 ms or less. */
const BUSY_WAIT_MS = 3;
/** A clock ticks once a second. */
const TICK_WAIT_MS = 1100;
/** As in the core, anything longer may be a suspended app. */
const LONGEST_MS = 30000;

export function timeResponses(host: PluginHost, quietMs: number): Responses {
  const tasks = openTaskQueue();
  const dom = watchDom(() => !!current && isImmediate(current, now()), noteChange);
  const tickers = createTickers();
  const sampler = createPressSampler();
  let current: Response | undefined;
  /** Overtaken by a later press before their own result was on the screen. */
  let overtaken: Response[] = [];
  /** The frame that shows the latest changes, until it has been painted. */
  let nextPaint: Paint | undefined;
  /** There until that frame begins. A later change is too late for it. */
  let cancelFrame: Cancel | undefined;
  let timer: number | undefined;

  function record(response: Response): void {
    const paint = lastPaint(response, tickers);
    const ms = paint ? paint.atMs - response.startMs : NaN;
    if (!(ms >= 0 && ms < LONGEST_MS)) return;
    for (let press = 0; press < response.presses; press++) host.record('key-to-screen', ms);
    if (response.isScreenChange) host.record('screen-change', ms);
  }

  const isUnshown = (): boolean => !!(nextPaint || current?.isLoading);

  function begin(startMs: number, presses: number): void {
    const last = current;
    if (last && isUnshown()) overtaken.push(last);
    else if (last) record(last);
    current = { startMs, activeMs: now(), paints: [], presses };
    if (presses) {
      dom.start();
      checkIn(BUSY_CHECK_MS);
    } else if (!last || last.presses) {
      // The presses that are skipped in a row share one timer.
      dom.stop();
      checkIn(SKIPPED_MS);
    }
  }

  function finish(): void {
    if (current) record(current);
    abandon();
  }

  function abandon(): void {
    current = undefined;
    overtaken = [];
    dom.stop();
    clearTimer(timer);
  }

  function noteChange(edited?: Node[]): void {
    if (!current) return;
    if (edited) tickers.learn(current, edited, now());
    if (current.isOver || tickers.cover(edited)) return;
    if (nextPaint && cancelFrame) {
      nextPaint.edited &&= edited && nextPaint.edited.concat(edited);
      return;
    }
    const paint = (nextPaint = { atMs: 0, edited });
    cancelFrame = requestFrame(() => {
      cancelFrame = undefined;
      // A task that is posted from a frame's callback runs after its layout and painting.
      tasks.post(() => notePaint(paint));
    });
  }

  function notePaint(paint: Paint): void {
    if (paint === nextPaint) nextPaint = undefined;
    paint.atMs = now();
    overtaken.splice(0).forEach((response) => {
      response.paints.push(paint);
      record(response);
    });
    if (!current || current.isOver) return;
    // A page that never goes quiet gives no figure.
    if (paint.atMs - current.startMs > LONGEST_MS) return abandon();
    current.paints.push(paint);
    current.activeMs = paint.atMs;
    current.hasShown = true;
    current.isLoading = false;
    // An ordinary press has now been answered, and needs no look until its quiet time is up.
    if (!current.isScreenChange) checkIn(quietMs);
  }

  function checkIn(delayMs: number): void {
    timer = setTimer(check, delayMs, timer);
  }

  /** Ends the response if the page has been quiet for long enough and has no work queued. */
  function check(): void {
    const response = current!;
    const { isScreenChange } = response;
    const postedMs = now();
    const quietLeftMs =
      response.activeMs + quietMs * (isScreenChange ? SCREEN_QUIET_FACTOR : 1) - postedMs;
    const isTooLong = postedMs - response.startMs > LONGEST_MS;
    if (isTooLong && (quietLeftMs > 0 || response.isHeld)) return abandon();
    if (isTooLong || response.isOver) return finish();

    tasks.post(() => {
      if (response !== current) return;
      const isAriaBusy = !!isScreenChange && !!document.querySelector('[aria-busy=true]');
      const isAtWork = now() - postedMs > BUSY_WAIT_MS;
      response.isLoading = isAriaBusy || (isAtWork && !response.hasShown);
      const hasChanged = nextPaint || response.activeMs >= postedMs;
      if (quietLeftMs >= 1 || hasChanged || isAtWork || isAriaBusy || response.isHeld) {
        return checkIn(BUSY_CHECK_MS);
      }
      if (!lastPaint(response, tickers)?.edited) return finish();
      response.isOver = true;
      checkIn(response.activeMs + TICK_WAIT_MS - now());
    });
  }

  return {
    press(startMs) {
      if (sampler.isRepeat(startMs)) return;
      // A viewer who presses again while a screen loads is still waiting for that screen.
      if (current?.isScreenChange && (current.isLoading || current.isHeld)) {
        current.laterPressMs = startMs;
      } else {
        begin(startMs, sampler.weigh(isUnshown() || overtaken.length > 0));
      }
    },
    screenChanged() {
      const nowMs = now();
      const laterPressMs = current?.laterPressMs;
      // The viewer left a screen before it was ready. Its time would be filed under this one.
      overtaken = overtaken.filter((response) => !response.isScreenChange);
      if (laterPressMs) {
        abandon();
        begin(laterPressMs, 1);
      }
      if (!current || current.isOver) {
        begin(nowMs, 0);
      } else if (!current.isScreenChange) {
        // Nothing was watching a press that was skipped, so the screen may have changed already.
        if (!current.presses) noteChange();
        current.presses = 1;
      }
      sampler.endRun();
      dom.start();
      current!.isScreenChange = true;
      current!.hasShown = false;
      current!.activeMs = nowMs;
      checkIn(BUSY_CHECK_MS);
    },
    busy() {
      if (current) current.isHeld = true;
    },
    settled() {
      if (current) current.isHeld = false;
      notePaint({ atMs: 0 });
    },
    stop() {
      // After a hide, the probe counts what is recorded here as dropped.
      finish();
      cancelFrame?.();
      tasks.close();
    },
  };
}
