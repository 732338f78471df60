import { decodePosters, sortCatalog, tookMs } from './slow.js';

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

window.runPlanted = async (url) => {
  const probe = Loopscope.start({
    app: { name: 'tv-app', version: '1.0.0' },
    sink: Loopscope.httpSink(url),
    sampleIntervalMs: 20,
    plugins: [Loopscope.hangs()],
  });
  await new Promise((resolve) => probe.ready(resolve));
  await pause(300);
  for (let round = 0; round < 5; round++) {
    for (const slow of [sortCatalog, decodePosters]) {
      setTimeout(slow, 0);
      await pause(400);
    }
  }
  // Until the plugin has booked the last stall: `stop` cannot wait for a profile.
  await pause(2500);
  await new Promise((resolve) => probe.stop(resolve));
  return tookMs;
};
