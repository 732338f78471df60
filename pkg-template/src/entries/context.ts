// `loopscope/context`: a plugin that labels the screen, the viewer's activity and playback.
export { autoContext, type AutoContextOptions } from '../context/plugin.js';
export type { ScreenRule } from '../context/screen.js';
