// `loopscope/playback`: a plugin that times video starts and rebuffers, and counts dropped frames.
export type { PlaybackEvidence } from '../playback/dropped-frames.js';
export { type Playback, playback } from '../playback/plugin.js';
