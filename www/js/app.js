// Wires the demo together: which screen each route shows, and who gets each key.
import { catalog } from './catalog.js';
import { dom } from './dom.js';
import { createGridScreen } from './grid-screen.js';
import { createHomeScreen } from './home-screen.js';
import { setLoad } from './load.js';
import { resetTier, startProbe } from './monitor.js';
import { applyTier, sendingNotice } from './notices.js';
import { createPlayerScreen } from './player-screen.js';
import { onRemoteKey, onWheel } from './remote.js';
import { fitToWindow } from './stage.js';
import { createTopBar } from './top-bar.js';

/** @import { Title } from './catalog.js' */
/** @import { KeyTarget } from './remote.js' */

var HOME = '#/home';
var BROWSE = '#/browse';
var WATCH = '#/watch/';

// `autoContext` names each screen after its route, so the first screen needs one too.
if (!location.hash) history.replaceState(null, '', HOME);
var probe = startProbe(sendingNotice(), applyTier);

var stage = dom.byId('stage');
var topBar = createTopBar(function (level) {
  probe.setContext({ load: level.name });
  setLoad(level);
});
var screens = {
  home: createHomeScreen(play),
  grid: createGridScreen(play),
  player: createPlayerScreen(),
};
/** @type {keyof typeof screens} */
var current = 'home';
/** @type {KeyTarget} */
var focused = screens.home;
var beforePlayer = HOME;

/** @param {KeyTarget} target */
function focusOn(target) {
  focused = target;
  stage.className = target === topBar ? 'in-top-bar' : 'in-screen';
}

function showRoute() {
  var route = location.hash;
  var title = route.indexOf(WATCH) === 0 && catalog.titles[Number(route.slice(WATCH.length)) - 1];
  if (current === 'player') screens.player.stop();
  if (title) {
    current = 'player';
    screens.player.play(title);
  } else {
    current = route === BROWSE ? 'grid' : 'home';
    beforePlayer = route;
    topBar.showTab(current + '-tab');
  }
  dom.mark(stage, 'shown', dom.byId(current));
  focusOn(screens[current]);
}

/** @param {string} route */
function go(route) {
  if (route !== location.hash) history.pushState(null, '', route);
  showRoute();
}

/** @param {Title} title */
function play(title) {
  go(WATCH + title.id);
}

function goBack() {
  go(current === 'player' ? beforePlayer : HOME);
}

onRemoteKey(function (key) {
  if (focused.press(key)) return;
  if (key === 'up') focusOn(topBar);
  else if (focused === topBar && (key === 'down' || key === 'back')) focusOn(screens[current]);
  else if (key === 'back') goBack();
});
onWheel(function (key) {
  screens[current].press(key);
});
window.addEventListener('popstate', showRoute);
dom.byId('home-tab').addEventListener('click', go.bind(null, HOME));
dom.byId('grid-tab').addEventListener('click', go.bind(null, BROWSE));
dom.byId('player-back').addEventListener('click', goBack);
dom.byId('reset-tier').addEventListener('click', resetTier);
dom.byId('session-link').setAttribute('href', '/dashboard/sessions?id=' + probe.session);

applyTier(probe.tier());
fitToWindow(stage);
showRoute();
probe.markLaunched();
