// @ts-check
// Wires the demo together: which screen shows, who gets each key, and what the probe is told.
/* global createGridScreen, createHomeScreen, createPlayerScreen, createTopBar */
/* global dom, fitToWindow, load, onRemoteKey, startProbe */

/** @typedef {'home' | 'grid' | 'player'} ScreenName */
/** @typedef {{ press(key: Key): boolean }} KeyTarget `press` says whether it took the key. */

(function () {
  var probe = startProbe(applyTier);
  var stage = dom.byId('stage');
  var topBar = createTopBar(show, setLoad);
  var screens = {
    home: createHomeScreen(play),
    grid: createGridScreen(play),
    player: createPlayerScreen(function (playback) {
      probe.setContext({ playback: playback });
    }),
  };

  /** @type {ScreenName} */
  var current = 'home';
  /** @type {ScreenName} */
  var beforePlayer = 'home';
  /** @type {KeyTarget} */
  var focused = screens.home;

  /** @param {string} tier The style sheets drop their animations on `low`. */
  function applyTier(tier) {
    document.body.className = 'tier-' + tier;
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
    probe.setContext({ screen: screen });
    dom.mark(stage, 'shown', dom.byId(screen));
    topBar.showScreen(screen);
    focusOn(screens[screen]);
  }

  /** @param {Title} title */
  function play(title) {
    beforePlayer = current;
    show('player');
    screens.player.play(title);
  }

  /** @param {LoadLevel} next */
  function setLoad(next) {
    probe.setContext({ load: next.name });
    load.set(next);
  }

  onRemoteKey(function (key) {
    if (focused.press(key)) return;
    if (key === 'up') focusOn(topBar);
    else if (focused === topBar && (key === 'down' || key === 'back')) focusOn(screens[current]);
    else if (key === 'back') show(current === 'player' ? beforePlayer : 'home');
  });

  fitToWindow(stage);
  show('home');
  probe.markLaunched();
})();
