// Keeps the page busy in a known pattern, and logs each task that does so.

/**
 * @typedef {'periodic' | 'rare and long' | 'bursty' | 'bursty, 40 ms apart' | 'many short tasks'}
 *   Pattern
 */

/** @param {Pattern} pattern */
export function beginStalls(pattern) {
  /** @type {import('../truth.mjs').Task[]} */
  const log = [];
  /** @type {(least: number, most: number) => number} */
  const between = (least, most) => Math.round(least + (most - least) * Math.random());

  /**
   * @param {number} delayMs 5 or more, which is above the nesting clamp, so that the time of
   *   queueing is known
   * @param {number} busyMs
   * @param {() => void} [next]
   */
  function stall(delayMs, busyMs, next) {
    const queued = performance.now() + delayMs;
    setTimeout(() => {
      for (const end = performance.now() + busyMs; performance.now() < end;);
      log.push({ queued, end: performance.now() });
      next?.();
    }, delayMs);
  }

  const periodic = () => stall(700, 300, periodic);
  const rare = () => stall(between(10_000, 40_000), between(600, 1800), rare);
  /** @type {(apartMs: number, count?: number) => void} */
  const bursty = (apartMs, count = 0) =>
    stall(count % 6 ? apartMs : between(500, 3000), between(100, 300), () =>
      bursty(apartMs, count + 1),
    );
  function flood() {
    for (let task = 1; task <= 50; task++) stall(300, 4, task === 50 ? flood : undefined);
  }

  ({
    periodic,
    'rare and long': rare,
    bursty: () => bursty(20),
    // Too far apart for Chromium to let a stall's timer overtake those that were due before it.
    'bursty, 40 ms apart': () => bursty(40),
    'many short tasks': flood,
  })[pattern]();
  return log;
}
