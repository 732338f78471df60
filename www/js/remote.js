// @ts-check
// Turns the key codes of keyboards and remote controls into the six keys that the app knows.
/* exported onRemoteKey */

/** @typedef {'left' | 'up' | 'right' | 'down' | 'enter' | 'back'} Key */

/** @param {(key: Key) => void} listener */
function onRemoteKey(listener) {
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
