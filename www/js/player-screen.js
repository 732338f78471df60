// The player screen. Every title is the same short film, in a loop.
import { dom } from './dom.js';

/** @import { Title } from './catalog.js' */
/** @import { KeyTarget } from './remote.js' */

var FILM = 'video/hills.webm';
var SEEK_S = 5;

/** @param {number} seconds */
function clock(seconds) {
  var whole = Math.round(seconds) || 0;
  return Math.floor(whole / 60) + ':' + ('0' + (whole % 60)).slice(-2);
}

/** @returns {KeyTarget & { play(title: Title): void, stop(): void }} */
export function createPlayerScreen() {
  var video = /** @type {HTMLVideoElement} */ (dom.byId('player-video'));
  var state = dom.byId('player-state');
  var track = dom.byId('player-track');

  function showPosition() {
    dom.byId('player-elapsed').textContent = clock(video.currentTime);
    dom.byId('player-remaining').textContent = '-' + clock(video.duration - video.currentTime);
    dom.byId('player-progress').style.width = (100 * video.currentTime) / video.duration + '%';
  }

  function showState() {
    state.className = video.paused ? 'paused' : 'playing';
  }

  function toggle() {
    if (!video.paused) return video.pause();
    // Old engines return no promise. It is rejected when the viewer leaves before the start.
    var started = video.play();
    if (started) started.then(null, showState);
  }

  /** @param {number} seconds */
  function seekTo(seconds) {
    if (video.duration) video.currentTime = Math.max(0, Math.min(seconds, video.duration));
  }

  video.addEventListener('timeupdate', showPosition);
  video.addEventListener('play', showState);
  video.addEventListener('pause', showState);
  video.addEventListener('click', toggle);
  state.addEventListener('click', toggle);
  track.addEventListener('click', function (event) {
    var box = track.getBoundingClientRect();
    seekTo(((event.clientX - box.left) / box.width) * video.duration);
  });

  return {
    play: function (title) {
      dom.byId('player-title').textContent = title.name;
      video.src = FILM;
    },
    stop: function () {
      video.removeAttribute('src');
      video.load();
    },
    press: function (key) {
      if (key === 'left') seekTo(video.currentTime - SEEK_S);
      else if (key === 'right') seekTo(video.currentTime + SEEK_S);
      else if (key === 'enter') toggle();
      else return false;
      return true;
    },
  };
}
