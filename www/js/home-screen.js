// The home screen: rows of cards under a large picture of the focused title.
import { catalog } from './catalog.js';
import { dom } from './dom.js';
import { titleViews } from './title-views.js';

/** @import { Title } from './catalog.js' */
/** @import { KeyTarget } from './remote.js' */

/**
 * @param {(title: Title) => void} play
 * @returns {KeyTarget}
 */
export function createHomeScreen(play) {
  var CARD_WIDTH_PX = 220;
  var CARD_STEP_PX = 237;
  var ROW_STEP_PX = 180;
  var CARDS_IN_VIEW = 5;

  var list = dom.byId('home-rows');
  var rowIndex = 0;
  var rows = catalog.rows.map(function (row, index) {
    var element = dom.add(list, 'div', 'row');
    element.style.top = index * ROW_STEP_PX + 'px';
    dom.add(element, 'h2', '', row.name);
    var strip = dom.add(element, 'div', 'slides');
    var cards = row.titles.map(function (title, column) {
      var box = { left: column * CARD_STEP_PX, top: 0, width: CARD_WIDTH_PX };
      return titleViews.addCard(strip, title, box, function () {
        rowIndex = index;
        rows[index].column = column;
        render();
        play(title);
      });
    });
    return { titles: row.titles, strip: strip, cards: cards, column: 0 };
  });

  function render() {
    var row = rows[rowIndex];
    var firstInView = Math.max(0, Math.min(row.column - 2, row.cards.length - CARDS_IN_VIEW));
    dom.mark(list, 'focused', row.cards[row.column]);
    dom.transform(list, 'translateY(' + -rowIndex * ROW_STEP_PX + 'px)');
    dom.transform(row.strip, 'translateX(' + -firstInView * CARD_STEP_PX + 'px)');
    dom.byId('home-backdrop').style.background = row.titles[row.column].art;
    titleViews.showDetails(dom.byId('home-details'), row.titles[row.column]);
  }

  render();
  return {
    press: function (key) {
      var row = rows[rowIndex];
      if (key === 'left' && row.column > 0) row.column--;
      else if (key === 'right' && row.column < row.cards.length - 1) row.column++;
      else if (key === 'up' && rowIndex > 0) rowIndex--;
      else if (key === 'down' && rowIndex < rows.length - 1) rowIndex++;
      else if (key === 'enter') play(row.titles[row.column]);
      else return false;
      render();
      return true;
    },
  };
}
