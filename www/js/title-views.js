// The two ways a title is shown while browsing: as a card, and in detail.
import { dom } from './dom.js';

/** @import { Title } from './catalog.js' */

export var titleViews = {
  /**
   * @param {HTMLElement} parent
   * @param {Title} title
   * @param {{ left: number, top: number, width: number }} box In pixels. Cards are 16:9.
   * @param {() => void} onClick
   */
  addCard: function (parent, title, box, onClick) {
    var card = dom.add(parent, 'div', 'card');
    card.style.left = box.left + 'px';
    card.style.top = box.top + 'px';
    card.style.width = box.width + 'px';
    card.style.height = Math.round((box.width * 9) / 16) + 'px';
    card.style.background = title.art;
    dom.add(card, 'span', '', title.name);
    card.addEventListener('click', onClick);
    return card;
  },

  /**
   * @param {HTMLElement} panel
   * @param {Title} title
   */
  showDetails: function (panel, title) {
    var length = Math.floor(title.minutes / 60) + ' h ' + (title.minutes % 60) + ' min';
    panel.textContent = '';
    dom.add(panel, 'div', 'genre', title.genre);
    dom.add(panel, 'div', 'name', title.name);
    dom.add(panel, 'div', 'facts', [title.year, length, '4K HDR'].join(' \u00b7 '));
    dom.add(panel, 'div', 'blurb', title.blurb);
  },
};
