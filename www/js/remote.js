// Turns keyboards, remote controls and mouse wheels into the six keys that the app knows.

/** @typedef {'left' | 'up' | 'right' | 'down' | 'enter' | 'back'} Key */
/** @typedef {{ press(key: Key): boolean }} KeyTarget `press` says whether it took the key. */

/** @param {(key: Key) => void} listener */
export function onRemoteKey(listener) {
  /** @type {Record<number, Key | undefined>} */
  var KEYS = {
    37: 'left',
    38: 'up',
    39: 'right',
    40: 'down',
    13: 'enter',
    8: 'back', // Backspace
    27: 'back', // Escape
    461: 'back', // webOS
    10009: 'back', // Tizen
  };

  document.addEventListener('keydown', function (event) {
    // Old engines have no `event.key`.
    var key = KEYS[event.keyCode];
    if (!key || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    listener(key);
  });
}

/** @param {(key: Key) => void} listener Hears `up` or `down`, at most four times a second. */
export function onWheel(listener) {
  var STEP_MS = 250;
  var lastStepAt = 0;
  document.addEventListener('wheel', function (event) {
    if (!event.deltaY || Date.now() - lastStepAt < STEP_MS) return;
    lastStepAt = Date.now();
    listener(event.deltaY < 0 ? 'up' : 'down');
  });
}
