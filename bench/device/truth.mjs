// Works out what a probe should have read, from a log of the tasks that kept the page busy.

/** @typedef {{ queued: number, end: number }} Task */

/**
 * For each millisecond from `from` to `to`, the wait for the last of the tasks that were queued by
 * then.
 * @param {Task[]} log
 * @param {number} from
 * @param {number} to
 */
export function trueWaits(log, from, to) {
  const tasks = log.toSorted((a, b) => a.queued - b.queued);
  const waits = [];
  let next = 0;
  let freeAt = 0;
  for (let time = from; time < to; time++) {
    for (; tasks[next]?.queued <= time; next++) freeAt = Math.max(freeAt, tasks[next].end);
    waits.push(Math.max(0, freeAt - time));
  }
  return waits;
}
