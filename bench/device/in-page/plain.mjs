// The probe that one would write in an afternoon: the lateness of one timer, in a histogram for
// each screen.

/**
 * @param {import('./types.js').Settings} settings
 * @returns {import('./types.js').Handle}
 */
export function beginPlainProbe({ url, sampleIntervalMs = 1000 }) {
  /** @type {Map<string, import('hdr-histogram-js').Histogram>} */
  const histograms = new Map();
  let screen = 'home';
  let due = 0;
  let reportTimer = 0;

  function armSample() {
    due = performance.now() + sampleIntervalMs;
    setTimeout(sample, sampleIntervalMs);
  }
  function sample() {
    const lateMicros = Math.max(1, Math.round(1000 * (performance.now() - due)));
    const histogram =
      histograms.get(screen) ??
      hdr.build({ highestTrackableValue: 60_000_000, numberOfSignificantValueDigits: 2 });
    histograms.set(screen, histogram);
    // The library's correction for the samples that a stall swallows.
    histogram.recordValueWithExpectedInterval(lateMicros, 1000 * sampleIntervalMs);
    armSample();
  }
  function armReport() {
    clearTimeout(reportTimer);
    reportTimer = window.setTimeout(report, 300_000);
  }
  function report() {
    armReport();
    const screens = [...histograms].map(([screen, each]) => ({
      screen,
      hdr: hdr.encodeIntoCompressedBase64(each),
    }));
    histograms.clear();
    const request = new XMLHttpRequest();
    request.open('POST', url);
    request.send(
      JSON.stringify({ app: 'tv-app', version: '2.4.0', userAgent: navigator.userAgent, screens }),
    );
  }

  armSample();
  armReport();
  return { report, visit: (next) => void (screen = next) };
}
