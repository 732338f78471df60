// The app's one probe. It starts outside React, so that it sees the first render and outlives every
// component. The plugins read the route, the keys and the video, so no component mentions it.
import { httpSink, start } from 'loopscope';
import { autoContext } from 'loopscope/context';
import { interactions } from 'loopscope/interactions';
import { overlay } from 'loopscope/overlay';
import { playback } from 'loopscope/playback';

const url = import.meta.env.VITE_LOOPSCOPE_URL;
const plugins = [autoContext(), interactions(), playback()];
if (import.meta.env.DEV || location.search.includes('overlay')) plugins.push(overlay());

const probe = start({
  app: { name: 'vite-react-example', version: '1.0.0', env: import.meta.env.MODE },
  sink: url ? httpSink(url) : (summary) => console.log(summary),
  plugins,
});

// For the inspector: try `probe.snapshot()` and `probe.flush()`.
window.probe = probe;
