// The top bar: one row of choices, for the arrow keys and for clicks.
import { dom } from './dom.js';
import { LOAD_LEVELS } from './load.js';

/** @import { LoadLevel } from './load.js' */
/** @import { KeyTarget } from './remote.js' */

/**
 * @param {(level: LoadLevel) => void} onLoad
 * @returns {KeyTarget & { showTab(id: string): void }}
 */
export function createTopBar(onLoad) {
  var bar = dom.byId('top-bar');
  var loadControl = dom.byId('load-control');
  var focused = dom.byId('home-tab');

  LOAD_LEVELS.forEach(function (level, index) {
    var label = level.name.charAt(0).toUpperCase() + level.name.slice(1);
    var button = dom.add(loadControl, 'button', index ? 'choice' : 'choice chosen', label);
    button.addEventListener('click', function () {
      dom.mark(loadControl, 'chosen', button);
      onLoad(level);
    });
  });

  /** @param {number} step */
  function move(step) {
    /** @type {HTMLElement[]} */
    var shown = [].filter.call(
      bar.querySelectorAll('.choice'),
      function (/** @type {HTMLElement} */ choice) {
        return choice.offsetWidth > 0;
      }
    );
    focused = shown[shown.indexOf(focused) + step] || focused;
    dom.mark(bar, 'focused', focused);
  }

  dom.mark(bar, 'focused', focused);
  return {
    showTab: function (id) {
      dom.mark(dom.byId('tabs'), 'chosen', dom.byId(id));
    },
    press: function (key) {
      if (key === 'left') move(-1);
      else if (key === 'right') move(1);
      else if (key === 'enter') focused.click();
      else return false;
      return true;
    },
  };
}
