// @ts-check
// The top bar: one row of choices, first the screens and then the load levels.
/* exported createTopBar */
/* global dom, load */

/**
 * @param {(screen: ScreenName) => void} onScreen
 * @param {(level: LoadLevel) => void} onLoad
 * @returns {KeyTarget & { showScreen(screen: ScreenName): void }}
 */
function createTopBar(onScreen, onLoad) {
  var tabs = dom.byId('tabs');
  var loadControl = dom.byId('load-control');
  /** @type {Array<{ element: HTMLElement, choose(): void }>} */
  var choices = [];
  var focus = 0;

  /** @type {(parent: HTMLElement, label: string, choose: () => void) => HTMLElement} */
  function addChoice(parent, label, choose) {
    var element = dom.add(parent, 'div', 'choice', label);
    choices.push({ element: element, choose: choose });
    return element;
  }

  /** @param {number} index */
  function focusOn(index) {
    focus = index;
    dom.mark(dom.byId('top-bar'), 'focused', choices[focus].element);
  }

  var tabOf = {
    home: addChoice(tabs, 'Home', onScreen.bind(null, 'home')),
    grid: addChoice(tabs, 'Browse', onScreen.bind(null, 'grid')),
  };
  load.LEVELS.forEach(function (level, index) {
    var element = addChoice(
      loadControl,
      level.name.charAt(0).toUpperCase() + level.name.slice(1),
      function () {
        dom.mark(loadControl, 'chosen', element);
        onLoad(level);
      }
    );
    if (index === 0) element.classList.add('chosen');
  });
  focusOn(0);

  return {
    showScreen: function (screen) {
      // The player has no tab: the one it was opened from stays lit.
      if (screen !== 'player') dom.mark(tabs, 'chosen', tabOf[screen]);
    },
    press: function (key) {
      if (key === 'left' && focus > 0) focusOn(focus - 1);
      else if (key === 'right' && focus < choices.length - 1) focusOn(focus + 1);
      else if (key === 'enter') choices[focus].choose();
      else return false;
      return true;
    },
  };
}
