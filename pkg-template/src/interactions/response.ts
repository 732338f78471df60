// What the page did in answer to one press or screen change, and when that ended.

/** A frame in which the screen changed. */
export interface Paint {
  atMs: number;
  /** The nodes that were edited, if that was all. */
  edited?: Node[] | undefined;
}

export interface Response {
  startMs: number;
  /** The last change that counts, or the start. */
  activeMs: number;
  paints: Paint[];
  /** How many presses it stands for: 0 if its own was skipped, or if none caused it. */
  presses: number;
  isScreenChange?: boolean;
  /** Something was painted since it began, or since its screen changed. */
  hasShown?: boolean;
  /** At the last look the page said that it was loading, or was at work with nothing shown yet. */
  isLoading?: boolean;
  /** A press that came while its screen was loading. */
  laterPressMs?: number;
  /** The app has said that it is not done. */
  isHeld?: boolean;
  /** It has gone quiet, and only waits to learn whether its last edit was a clock's tick. */
  isOver?: boolean;
}

/** Nodes that change by themselves, such as a clock, a progress bar or a scripted animation. */
export interface Tickers {
  /** Whether `edited` holds nothing else. */
  cover(edited: Node[] | undefined): boolean;
  learn(response: Response, edited: Node[], nowMs: number): void;
}

/** A node may well go from "loading" to "shown". One that is edited once more is ticking. */
const EDITS_OF_A_RESPONSE = 2;
/** Two edits that are a second apart, to within this, are a clock's. */
const CLOCK_JITTER_MS = 100;
const MOST_TICKERS = 16;
/** A change this soon is the press's own, even on a node that is known to tick. */
const IMMEDIATE_MS = 50;

export function createTickers(): Tickers {
  let tickers: Node[] = [];
  const isTicker = (node: Node): boolean => tickers.indexOf(node) >= 0;
  return {
    cover: (edited) => !!edited && edited.every(isTicker),
    learn({ paints, isOver }, edited, nowMs) {
      function isTicking(node: Node): boolean {
        const edits = paints.filter((paint) => paint.edited && paint.edited.indexOf(node) >= 0);
        const isClock = edits.some(({ atMs }) => Math.abs(nowMs - atMs - 1000) < CLOCK_JITTER_MS);
        return isOver || isClock || edits.length >= EDITS_OF_A_RESPONSE;
      }
      const found = edited.filter((node) => !isTicker(node) && isTicking(node));
      tickers = tickers.concat(found).slice(-MOST_TICKERS);
    },
  };
}

export function isImmediate({ startMs }: Response, atMs: number): boolean {
  return atMs - startMs < IMMEDIATE_MS;
}

/** The paint with which the page finished responding. None if it showed nothing. */
export function lastPaint(response: Response, tickers: Tickers): Paint | undefined {
  return response.paints.filter(({ edited }) => !tickers.cover(edited)).pop();
}
