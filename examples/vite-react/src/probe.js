// The app's one probe. It starts outside React, so that it sees the first render and outlives every component.
import { httpSink, start } from 'loopscope';

const url = import.meta.env.VITE_LOOPSCOPE_URL;

export const probe = start({
  app: { name: 'vite-react-example', version: '1.0.0', env: import.meta.env.MODE },
  sink: url ? httpSink(url) : (summary) => console.log(summary),
  context: { screen: 'launch' },
});

// For the inspector: try `probe.snapshot()` and `probe.flush()`.
window.probe = probe;
