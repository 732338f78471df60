// Loopscope at its default settings, with the plugins that measure what a viewer feels.

/**
 * @param {import('./types.js').Settings} settings
 * @param {{ plugins: ('autoContext' | 'interactions' | 'playback' | 'overlay')[] }} options
 * @returns {import('./types.js').Handle}
 */
export function beginWithPlugins({ url }, { plugins }) {
  const { random } = Math;
  // As in `loopscope.mjs`, so that the probe and the floor take the same number of samples.
  Math.random = () => 0.333 + 0.072 * random();
  const scripts = /** @type {Record<string, () => any>} */ (/** @type {unknown} */ (Loopscope));
  const probe = Loopscope.start({
    app: { name: 'tv-app', version: '2.4.0' },
    sink: Loopscope.httpSink(url),
    plugins: plugins.map((name) => scripts[name]()),
  });
  return { report: () => probe.flush(), visit: (screen) => void (location.hash = `/${screen}`) };
}

/** A row of tiles in which each key moves the focus. */
export function showTiles() {
  document.body.innerHTML = '<span>Tile</span>'.repeat(10);
  const tiles = document.querySelectorAll('span');
  let focus = 0;
  addEventListener('keydown', () => {
    tiles[focus].style.background = '';
    focus = (focus + 1) % tiles.length;
    tiles[focus].style.background = 'teal';
  });
}
