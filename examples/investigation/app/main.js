// A home screen that loads and draws its row once in each of several short sessions.
/* global RELEASE */
import { buildRow } from './catalog.js';

const SESSIONS = 13;

const titles = Array.from({ length: 5000 }, (_, id) => ({ id, name: `Title ${id}` }));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const fetchTitles = () => pause(100).then(() => titles);

function drawHome(fetched) {
  document.body.textContent = buildRow(fetched).join(' | ');
}

function runSessions(left) {
  if (left === 0) return console.log('@exit');
  const probe = Loopscope.start({
    app: { name: 'tv-app', version: RELEASE, env: 'lab' },
    device: { model: 'lab-53' },
    context: { screen: 'home' },
    sink: Loopscope.httpSink('/v1/summaries'),
    persist: false,
    sampleIntervalMs: 10,
    plugins: [Loopscope.hangs()],
  });
  new Promise((resolve) => probe.ready(resolve))
    .then(fetchTitles)
    .then(drawHome)
    .then(() => pause(150))
    .then(() => probe.stop(() => runSessions(left - 1)));
}

runSessions(SESSIONS);
