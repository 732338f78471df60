// @ts-check
// A histogram of waits on a logarithmic time axis.
/* exported createLagChart, severityOf */
/* global dom */

/**
 * The CSS class for a wait, by the thresholds of Loopscope's busy share and hang rate.
 * @param {number} ms
 */
function severityOf(ms) {
  if (ms > 250) return 'hung';
  return ms > 50 ? 'busy' : 'calm';
}

/**
 * @param {HTMLElement} chart
 * @returns {(buckets: Array<{ ms: number, count: number }>) => void} Redraws the chart.
 */
function createLagChart(chart) {
  var LOWEST_MS = 0.1;
  var DECADE_LABELS = ['0.1 ms', '1 ms', '10 ms', '100 ms', '1 s'];
  // Ten to a decade puts an edge at 50.1 ms and at 251 ms, so that no bar straddles two colours.
  var BARS_PER_DECADE = 10;
  var BAR_COUNT = 45;
  var BAR_STEP_PX = 8;

  DECADE_LABELS.forEach(function (label, decade) {
    var tick = dom.add(chart, 'div', 'tick');
    tick.style.left = decade * BARS_PER_DECADE * BAR_STEP_PX + 'px';
    dom.add(tick, 'span', '', label);
  });

  /** @type {HTMLElement[]} */
  var bars = [];
  for (var i = 0; i < BAR_COUNT; i++) {
    var bar = dom.add(
      chart,
      'div',
      'bar ' + severityOf(LOWEST_MS * Math.pow(10, (i + 0.5) / BARS_PER_DECADE))
    );
    bar.style.left = i * BAR_STEP_PX + 1 + 'px';
    bar.style.width = BAR_STEP_PX - 2 + 'px';
    bars.push(bar);
  }

  /** @param {number} ms Waits beyond either end of the axis go into the end bars. */
  function barIndex(ms) {
    var index = Math.floor((BARS_PER_DECADE * Math.log(ms / LOWEST_MS)) / Math.LN10);
    return Math.max(0, Math.min(index, BAR_COUNT - 1));
  }

  return function (buckets) {
    var counts = bars.map(function () {
      return 0;
    });
    buckets.forEach(function (bucket) {
      counts[barIndex(bucket.ms)] += bucket.count;
    });
    var tallest = Math.max(1, Math.max.apply(null, counts));
    bars.forEach(function (element, index) {
      // The square root keeps the few slow samples, which matter most, visible beside the idle peak.
      element.style.height = 100 * Math.sqrt(counts[index] / tallest) + '%';
    });
  };
}
