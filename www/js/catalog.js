// The invented titles that the demo shows.
import { landscape } from './art.js';

/**
 * @typedef {object} Title
 * @property {number} id Its place in the list, from 1.
 * @property {string} name
 * @property {string} genre
 * @property {string} blurb
 * @property {number} year
 * @property {number} minutes
 * @property {string} art A CSS background.
 */

export var catalog = (function () {
  var FIRST_WORDS = [
    'Amber',
    'Paper',
    'Hollow',
    'Winter',
    'Copper',
    'Velvet',
    'Quiet',
    'Saffron',
    'Distant',
  ];
  var LAST_WORDS = ['Meridian', 'Orchard', 'Signals', 'Harbour', 'Atlas', 'Lanterns', 'Crossing'];
  var STORIES = [
    [
      'Adventure',
      'A mapmaker walks into the one valley she left blank, and finds that someone has been expecting her.',
    ],
    [
      'Drama',
      'Three sisters inherit a farm, a debt and a locked shed. They have until the first frost to agree.',
    ],
    [
      'Thriller',
      'Every clock in the city loses the same 300 milliseconds. Only the night dispatcher notices.',
    ],
    ['Comedy', 'The last ferry pilot on the lake takes on an apprentice who is afraid of water.'],
    [
      'Documentary',
      'A year above the tree line with the crew of a weather station that nobody remembers building.',
    ],
    ['Mystery', 'A postcard arrives forty years late, and describes what will happen on Thursday.'],
    [
      'Science fiction',
      'The relay at the edge of the system has started answering messages before they are sent.',
    ],
    [
      'Family',
      'A girl and a stubborn goat set out to return a borrowed ladder to the other side of the mountains.',
    ],
  ];
  var ROW_NAMES = [
    'Trending tonight',
    'New this week',
    'Slow burners',
    'Worth the wait',
    'Short and sharp',
  ];
  var ROW_LENGTH = 12;

  /** @type {Title[]} */
  var titles = [];
  // 9 and 7 share no factor, so no name repeats in the first 63.
  for (var i = 0; i < ROW_NAMES.length * ROW_LENGTH; i++) {
    var story = STORIES[i % STORIES.length];
    titles.push({
      id: i + 1,
      name: FIRST_WORDS[i % FIRST_WORDS.length] + ' ' + LAST_WORDS[i % LAST_WORDS.length],
      genre: story[0],
      blurb: story[1],
      year: 2025 - ((i * 5) % 11),
      minutes: 84 + ((i * 17 + 28) % 55),
      art: landscape(i),
    });
  }

  return {
    titles: titles,
    rows: ROW_NAMES.map(function (name, row) {
      return { name: name, titles: titles.slice(row * ROW_LENGTH, (row + 1) * ROW_LENGTH) };
    }),
  };
})();
