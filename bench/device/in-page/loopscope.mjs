// Loopscope at its default settings, with `httpSink`.

/**
 * @param {import('./types.js').Settings} settings
 * @param {{ signals?: import('../../../pkg-template/src/types.js').SignalName[] }} [options]
 * @returns {import('./types.js').Handle}
 */
export function beginLoopscope({ url, sampleIntervalMs = 1000, isEven }, options) {
  const { random } = Math;
  // Around 1/e, whose exponential draw is 1. `cpu` draws uniformly, and so runs every 260 s rather
  // than every 300.
  if (isEven) Math.random = () => 0.333 + 0.072 * random();
  const probe = Loopscope.start({
    app: { name: 'tv-app', version: '2.4.0' },
    context: { screen: 'home' },
    sink: Loopscope.httpSink(url),
    sampleIntervalMs,
    ...options,
  });
  return { report: () => probe.flush(), visit: (screen) => probe.setContext({ screen }) };
}
