// `loopscope/interactions`: a plugin that times key presses, screen changes and their frames.
export { type Interactions, interactions } from '../interactions/plugin.js';
export type { InteractionsOptions } from '../interactions/plugin.js';
