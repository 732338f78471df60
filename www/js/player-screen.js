// @ts-check
// The player screen. There is no video: the main thread pans a still picture, so that load shows as judder.
/* exported createPlayerScreen */
/* global dom */

/** @typedef {'playing' | 'paused' | 'stopped'} Playback */

/**
 * @param {(playback: Playback) => void} onPlayback
 * @returns {KeyTarget & { play(title: Title): void, stop(): void }}
 */
function createPlayerScreen(onPlayback) {
  var SEEK_S = 60;

  var picture = dom.byId('player-picture');
  /** @type {Playback} */
  var playback = 'stopped';
  var positionS = 0;
  var durationS = 1;
  var shownS = -1;
  var lastFrameAt = 0;
  var frameRequest = 0;

  /** @param {number} seconds */
  function clock(seconds) {
    var minutes = Math.floor(seconds / 60);
    return (
      Math.floor(minutes / 60) +
      ':' +
      ('0' + (minutes % 60)).slice(-2) +
      ':' +
      ('0' + (seconds % 60)).slice(-2)
    );
  }

  /** @param {number} seconds */
  function seekTo(seconds) {
    positionS = Math.max(0, Math.min(seconds, durationS));
    dom.transform(
      picture,
      'translate3d(' + (70 * Math.sin(positionS / 3)).toFixed(2) + 'px,0,0) scale(1.12)'
    );
    if (Math.floor(positionS) === shownS) return;
    shownS = Math.floor(positionS);
    dom.byId('player-elapsed').textContent = clock(shownS);
    dom.byId('player-remaining').textContent = '-' + clock(durationS - shownS);
    dom.byId('player-progress').style.width = (100 * shownS) / durationS + '%';
  }

  function onFrame() {
    var now = Date.now();
    seekTo(positionS + (now - lastFrameAt) / 1000);
    lastFrameAt = now;
    if (positionS < durationS) frameRequest = requestAnimationFrame(onFrame);
    else setPlayback('paused');
  }

  /** @param {Playback} next */
  function setPlayback(next) {
    playback = next;
    dom.byId('player-state').className = next;
    cancelAnimationFrame(frameRequest);
    lastFrameAt = Date.now();
    if (next === 'playing') frameRequest = requestAnimationFrame(onFrame);
    onPlayback(next);
  }

  return {
    play: function (title) {
      picture.style.background = title.art;
      dom.byId('player-title').textContent = title.name;
      durationS = title.minutes * 60;
      shownS = -1;
      seekTo(0);
      setPlayback('playing');
    },
    stop: function () {
      setPlayback('stopped');
    },
    press: function (key) {
      if (key === 'left') seekTo(positionS - SEEK_S);
      else if (key === 'right') seekTo(positionS + SEEK_S);
      else if (key === 'enter') setPlayback(playback === 'playing' ? 'paused' : 'playing');
      else return false;
      return true;
    },
  };
}
