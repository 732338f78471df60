// A home screen that redraws its row twice in each short session.
/* global RELEASE */
import { buildRow } from './catalog.js';

const titles = Array.from({ length: 9000 }, (_, id) => ({ id, name: `Title ${id}` }));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function drawHome() {
  document.body.textContent = buildRow(titles).join(' | ');
}

// A session that lingers has the plugin: a profile takes a second or two to arrive.
window.runSession = async (sink, lingerMs) => {
  const probe = Loopscope.start({
    app: { name: 'tv-app', version: RELEASE, env: 'lab' },
    device: { model: 'headless' },
    context: { screen: 'home' },
    sink,
    persist: false,
    sampleIntervalMs: 10,
    plugins: lingerMs ? [Loopscope.hangs()] : [],
  });
  await new Promise((resolve) => probe.ready(resolve));
  for (let draws = 0; draws < 2; draws++) {
    await pause(50);
    setTimeout(drawHome);
    await pause(100);
  }
  await pause(lingerMs);
  await new Promise((resolve) => probe.stop(resolve));
};
