import Blits from '@lightningjs/blits';
import Home from './Home.js';
import { responses } from './probe.js';
import Series from './Series.js';

const NO_TRANSITION = {};

/** Stands for a request to the catalogue. */
const loadSeries = () => new Promise((resolve) => setTimeout(resolve, 270));

export default Blits.Application({
  template: `<RouterView />`,
  routes: [
    { path: '/', component: Home, transition: NO_TRANSITION },
    {
      path: '/series/:id',
      component: Series,
      transition: NO_TRANSITION,
      hooks: { before: loadSeries },
    },
  ],
  hooks: {
    // Blits draws on a canvas, so the DOM never shows that a screen has appeared. Its renderer
    // says when it starts to draw, and when it has nothing more to draw.
    idle(isIdle) {
      if (isIdle) responses.settled();
      else responses.busy();
    },
  },
});
