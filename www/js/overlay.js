// @ts-check
// The overlay: percentiles and a histogram of the lag measured on the current screen, at the current load.
/* exported createOverlay */
/* global createLagChart, dom, severityOf */

/**
 * @typedef {object} OverlayView
 * @property {ScreenName} screen
 * @property {LoadLevel} level
 * @property {string} status The probe's.
 * @property {ReturnType<typeof Loopscope.distribution>} lag
 */

/** @returns {(view: OverlayView) => void} Redraws the overlay. */
function createOverlay() {
  var drawChart = createLagChart(dom.byId('overlay-chart'));
  var figures = [50, 90, 99, 100].map(function (percent) {
    var label = percent === 100 ? 'max' : 'p' + percent;
    var value = dom.add(dom.add(dom.byId('overlay-figures'), 'div', 'figure', label), 'b', '');
    value.id = 'overlay-' + label;
    return { percent: percent, value: value };
  });

  /** @param {LoadLevel} level */
  function describeLoad(level) {
    if (level.blockMs === 0) return 'How long work waits for the main thread. No load added.';
    return (
      'The load blocks the thread for ' + level.blockMs + ' ms of every ' + level.periodMs + '.'
    );
  }

  return function (view) {
    var lag = view.lag;
    dom.byId('overlay-screen').textContent = 'on ' + view.screen;
    dom.byId('overlay-count').textContent =
      view.status === 'running' ? lag.count + ' samples' : view.status;
    dom.byId('overlay-note').textContent = describeLoad(view.level);
    figures.forEach(function (figure) {
      var ms = lag.count > 0 ? lag.percentile(figure.percent) : 0;
      figure.value.textContent = lag.count > 0 ? ms.toFixed(ms < 10 ? 1 : 0) : '\u2013';
      figure.value.className = severityOf(ms);
    });
    drawChart(lag.buckets);
  };
}
