/* global process -- webpack replaces `process.env.LOOPSCOPE_URL` with its value. */
import { httpSink, start } from 'loopscope';
import { distribution, memorySink } from 'loopscope/testing';

const ENTER = 13;

const url = process.env.LOOPSCOPE_URL;
// Keeps every summary for the readout. That suits a debug build, not one that runs for days.
const memory = memorySink();

const probe = start({
  app: { name: 'webpack4-example', version: '1.0.0' },
  sink: url ? [memory, httpSink(url)] : memory,
  context: { screen: 'home' },
});

function showReadout() {
  const lag = distribution(memory.summaries);
  const text = lag.count ? `${lag.count} samples, p90 ${lag.percentile(90)} ms` : 'No samples yet';
  document.getElementById('readout').textContent = text;
}

// Old sets have no `event.key`.
document.addEventListener('keydown', (event) => {
  if (event.keyCode === ENTER) probe.flush(showReadout);
});

// For the inspector: try `probe.snapshot()`.
window.probe = probe;
