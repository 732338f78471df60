// The grid screen: every title, in a grid that scrolls with the focus.
import { catalog } from './catalog.js';
import { dom } from './dom.js';
import { titleViews } from './title-views.js';

/** @import { Title } from './catalog.js' */
/** @import { KeyTarget } from './remote.js' */

/**
 * @param {(title: Title) => void} play
 * @returns {KeyTarget}
 */
export function createGridScreen(play) {
  var COLUMNS = 4;
  var ROWS_IN_VIEW = 4;
  var CARD_WIDTH_PX = 174;
  var CARD_STEP_PX = 188;
  var ROW_STEP_PX = 114;

  var titles = catalog.titles;
  var grid = dom.byId('grid-cards');
  var focus = 0;
  var cards = titles.map(function (title, index) {
    var box = {
      left: (index % COLUMNS) * CARD_STEP_PX,
      top: rowOf(index) * ROW_STEP_PX,
      width: CARD_WIDTH_PX,
    };
    return titleViews.addCard(grid, title, box, function () {
      focus = index;
      render();
      play(title);
    });
  });

  /** @param {number} index */
  function rowOf(index) {
    return Math.floor(index / COLUMNS);
  }

  function render() {
    var firstInView = Math.max(
      0,
      Math.min(rowOf(focus) - 1, rowOf(titles.length - 1) + 1 - ROWS_IN_VIEW)
    );
    dom.mark(grid, 'focused', cards[focus]);
    dom.transform(grid, 'translateY(' + -firstInView * ROW_STEP_PX + 'px)');
    dom.byId('grid-position').textContent = focus + 1 + ' of ' + titles.length;
    titleViews.showDetails(dom.byId('grid-details'), titles[focus]);
  }

  render();
  return {
    press: function (key) {
      if (key === 'left' && focus > 0) focus--;
      else if (key === 'right' && focus < titles.length - 1) focus++;
      else if (key === 'up' && focus >= COLUMNS) focus -= COLUMNS;
      else if (key === 'down' && focus + COLUMNS < titles.length) focus += COLUMNS;
      else if (key === 'enter') play(titles[focus]);
      else return false;
      render();
      return true;
    },
  };
}
