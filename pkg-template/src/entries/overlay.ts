// `loopscope/overlay`: a plugin that shows live figures on the set's own screen.
export type { Corner } from '../overlay/panel.js';
export { overlay, type OverlayOptions } from '../overlay/plugin.js';
