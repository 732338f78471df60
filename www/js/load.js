// Artificial load: blocks the main thread at a steady rhythm, as a heavy render would.
import { catalog } from './catalog.js';

/** @typedef {{ name: string, blockMs: number, periodMs: number }} LoadLevel */

/** @type {LoadLevel[]} */
export var LOAD_LEVELS = [
  { name: 'off', blockMs: 0, periodMs: 0 },
  { name: 'light', blockMs: 30, periodMs: 200 },
  { name: 'medium', blockMs: 120, periodMs: 400 },
  { name: 'heavy', blockMs: 400, periodMs: 800 },
];

var timer = 0;

/**
 * The slow function that the dashboard should lead you to.
 * @param {number} blockMs
 */
function rankRecommendations(blockMs) {
  var end = Date.now() + blockMs;
  while (Date.now() < end) JSON.parse(JSON.stringify(catalog.titles));
}

/** @param {LoadLevel} level */
export function setLoad(level) {
  // A chain of timeouts, not an interval: a slow TV must still get time to handle keys in.
  function rest() {
    timer = window.setTimeout(refreshRows, level.periodMs - level.blockMs);
  }
  function refreshRows() {
    rankRecommendations(level.blockMs);
    rest();
  }
  window.clearTimeout(timer);
  if (level.blockMs > 0) rest();
}
