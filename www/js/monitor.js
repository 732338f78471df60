// @ts-check
// Starts the demo's probe. A real app needs only `app`, an `httpSink` and the plugins it wants.
/* exported startProbe */
/* global COLLECTOR_URL */

/** @param {(tier: string) => void} applyTier Hears the tier at the start, and each change. */
function startProbe(applyTier) {
  // The first sink is how `npm start` gets to print each summary.
  var sinks = [Loopscope.httpSink('/terminal')];
  if (COLLECTOR_URL) sinks.push(Loopscope.httpSink(COLLECTOR_URL));
  var probe = Loopscope.start({
    app: { name: 'northlight-demo', version: '1.0.0' },
    sink: sinks,
    // The demo has no routes and no video element, so `autoContext` adds only `activity`.
    context: { screen: 'home', playback: 'stopped', load: 'off' },
    plugins: [
      Loopscope.autoContext(),
      Loopscope.interactions({ pressesPerBurst: 1 }),
      Loopscope.hangs({ profile: false }),
      Loopscope.overlay(),
    ],
    // Far denser than the defaults, which suit a fleet, so that one viewer sees the figures move.
    sampleIntervalMs: 20,
    flushIntervalMs: 10000,
    // The load is artificial, so a tier that it lowered should not outlast a reload.
    persist: false,
    onTier: applyTier,
  });
  applyTier(probe.tier());
  return probe;
}
