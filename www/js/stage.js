// Scales the 1280x720 stage to fit the window.
import { dom } from './dom.js';

/** @param {HTMLElement} stage */
export function fitToWindow(stage) {
  function fit() {
    var scale = Math.min(
      window.innerWidth / stage.offsetWidth,
      window.innerHeight / stage.offsetHeight
    );
    dom.transform(stage, 'scale(' + scale + ')');
  }
  window.addEventListener('resize', fit);
  fit();
}
