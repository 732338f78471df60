// @ts-check
// Everything the demo does with Loopscope. A real app needs only `start` with an `httpSink`, and `setContext`.
/* exported startMonitor */
/* global COLLECTOR_URL */

/** @param {(tier: string) => void} applyTier Hears the tier at the start, and each change. */
function startMonitor(applyTier) {
  var WINDOWS_KEPT = 6;
  var IDLE_AFTER_MS = 1000;

  var recent = Loopscope.memorySink();
  // The second sink is how `npm start` gets to print each summary.
  var sinks = [recent, Loopscope.httpSink('/terminal')];
  if (COLLECTOR_URL) sinks.push(Loopscope.httpSink(COLLECTOR_URL));
  var probe = Loopscope.start({
    app: { name: 'northlight-demo', version: '1.0.0' },
    sink: sinks,
    context: { screen: 'home', playback: 'stopped', activity: 'idle', load: 'off' },
    // Far denser than the defaults, which suit a fleet, so that one viewer sees the histogram fill.
    sampleIntervalMs: 20,
    flushIntervalMs: 10000,
    // The load is artificial, so a tier that it lowered should not outlast a reload.
    persist: false,
    onTier: applyTier,
  });
  applyTier(probe.tier());
  var idleTimer = 0;

  return {
    probe: probe,

    /** Labels the time around key presses, which is when a viewer feels lag. */
    noteKeyPress: function () {
      probe.setContext({ activity: 'navigating' });
      window.clearTimeout(idleTimer);
      idleTimer = window.setTimeout(function () {
        probe.setContext({ activity: 'idle' });
      }, IDLE_AFTER_MS);
    },

    /**
     * The last minute or so of `lag`, with the open window.
     * @param {Record<string, string>} context Only slices with these labels count.
     */
    recentLag: function (context) {
      var closed = recent.summaries;
      closed.splice(0, Math.max(0, closed.length - WINDOWS_KEPT));
      var open = probe.snapshot();
      return Loopscope.distribution(open ? closed.concat(open) : closed, {
        signal: 'lag',
        context: context,
      });
    },
  };
}
