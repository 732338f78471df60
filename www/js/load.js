// @ts-check
// Artificial load: blocks the main thread at a steady rhythm, as a heavy render would.
/* exported load */

/** @typedef {{ name: string, blockMs: number, periodMs: number }} LoadLevel */

var load = (function () {
  var timer = 0;

  /** @param {number} ms */
  function block(ms) {
    var end = Date.now() + ms;
    while (Date.now() < end);
  }

  return {
    /** @type {LoadLevel[]} */
    LEVELS: [
      { name: 'off', blockMs: 0, periodMs: 0 },
      { name: 'light', blockMs: 30, periodMs: 200 },
      { name: 'medium', blockMs: 120, periodMs: 400 },
      { name: 'heavy', blockMs: 400, periodMs: 800 },
    ],

    /** @param {LoadLevel} level */
    set: function (level) {
      // A chain of timeouts, not an interval: a slow TV must still get time to handle keys in.
      function rest() {
        timer = window.setTimeout(work, level.periodMs - level.blockMs);
      }
      function work() {
        // The span gives the stall a name in the overlay.
        Loopscope.span('added load', function () {
          block(level.blockMs);
        });
        rest();
      }
      window.clearTimeout(timer);
      if (level.blockMs > 0) rest();
    },
  };
})();
