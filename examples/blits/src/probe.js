// The app's one probe. It starts before Blits, so that it sees the launch.
import { httpSink, start } from 'loopscope';
import { autoContext } from 'loopscope/context';
import { interactions } from 'loopscope/interactions';
import { overlay } from 'loopscope/overlay';

export const responses = interactions();

const url = import.meta.env.VITE_LOOPSCOPE_URL;
const plugins = [autoContext(), responses];
if (import.meta.env.DEV || location.search.includes('overlay')) plugins.push(overlay());

const probe = start({
  app: { name: 'blits-example', version: '1.0.0', env: import.meta.env.MODE },
  sink: url ? httpSink(url) : (summary) => console.log(summary),
  plugins,
});

// For the inspector: try `probe.snapshot()` and `probe.flush()`.
window.probe = probe;
