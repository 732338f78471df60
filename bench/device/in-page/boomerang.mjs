// Boomerang's Continuity plugin, kept watching after the page has loaded.

/**
 * @param {import('./types.js').Settings} settings
 * @param {object} monitors
 * @returns {import('./types.js').Handle}
 */
export function beginBoomerang({ url }, monitors) {
  let timer = 0;
  // Left alone it sends only after an interaction, and its timeline grows until then.
  function arm() {
    clearTimeout(timer);
    timer = window.setTimeout(report, 300_000);
  }
  function report() {
    arm();
    BOOMR.sendBeacon();
  }
  BOOMR.init({
    beacon_url: url,
    beacon_type: 'POST',
    Continuity: { afterOnload: true, ...monitors },
  });
  BOOMR.addVar('screen', 'home');
  arm();
  return { report, visit: (screen) => BOOMR.addVar('screen', screen) };
}
