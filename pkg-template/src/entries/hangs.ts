// `loopscope/hangs`: names the code that blocks the main thread.
export { hangs, type HangsOptions } from '../hangs/plugin.js';
export { span } from '../hangs/span.js';
export type { HangEvidence, HangFrame, HangSource, HangStack } from '../hangs/types.js';
