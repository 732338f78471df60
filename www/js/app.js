// @ts-check
// Wires the demo together: which screen shows, who gets each key, and what the probe is told about it.
/* global createGridScreen, createHomeScreen, createOverlay, createPlayerScreen, createTopBar */
/* global dom, fitToWindow, load, onRemoteKey, startMonitor */

/** @typedef {'home' | 'grid' | 'player'} ScreenName */
/** @typedef {{ press(key: Key): boolean }} KeyTarget `press` says whether the key had a meaning there. */

(function () {
  var OVERLAY_REFRESH_MS = 400;

  var monitor = startMonitor(applyTier);
  var stage = dom.byId('stage');
  var drawOverlay = createOverlay();
  var topBar = createTopBar(show, setLoad);
  var screens = {
    home: createHomeScreen(play),
    grid: createGridScreen(play),
    player: createPlayerScreen(function (playback) {
      monitor.probe.setContext({ playback: playback });
    }),
  };

  /** @type {ScreenName} */
  var current = 'home';
  /** @type {ScreenName} */
  var beforePlayer = 'home';
  /** @type {KeyTarget} */
  var focused = screens.home;
  var level = load.LEVELS[0];

  /** @param {string} tier The style sheets drop their animations on `low`. */
  function applyTier(tier) {
    document.body.className = 'tier-' + tier;
    dom.byId('overlay-tier').textContent = tier + ' tier';
  }

  /** @param {KeyTarget} target */
  function focusOn(target) {
    focused = target;
    stage.className = target === topBar ? 'in-top-bar' : 'in-screen';
  }

  /** @param {ScreenName} screen */
  function show(screen) {
    if (current === 'player') screens.player.stop();
    current = screen;
    // Before the work of showing it, so that the cost lands on the screen that causes it.
    monitor.probe.setContext({ screen: screen });
    dom.mark(stage, 'shown', dom.byId(screen));
    topBar.showScreen(screen);
    focusOn(screens[screen]);
    refreshOverlay();
  }

  /** @param {Title} title */
  function play(title) {
    beforePlayer = current;
    show('player');
    screens.player.play(title);
  }

  /** @param {LoadLevel} next */
  function setLoad(next) {
    level = next;
    monitor.probe.setContext({ load: level.name });
    load.set(level);
    refreshOverlay();
  }

  function refreshOverlay() {
    var lag = monitor.recentLag({ screen: current, load: level.name });
    drawOverlay({ screen: current, level: level, status: monitor.probe.status(), lag: lag });
  }

  onRemoteKey(function (key) {
    monitor.noteKeyPress();
    if (focused.press(key)) return;
    if (key === 'up') focusOn(topBar);
    else if (focused === topBar && (key === 'down' || key === 'back')) focusOn(screens[current]);
    else if (key === 'back') show(current === 'player' ? beforePlayer : 'home');
  });

  fitToWindow(stage);
  show('home');
  monitor.probe.markLaunched();
  window.setInterval(refreshOverlay, OVERLAY_REFRESH_MS);
})();
