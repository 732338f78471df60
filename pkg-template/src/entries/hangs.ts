// `loopscope/hangs`: names the code that blocks the main thread.
export { hangs, type HangsOptions, type HangsPlugin } from '../hangs/plugin.js';
export { span } from '../hangs/span.js';
export type { HangEvidence, HangFrame, HangSource, HangStack, NamedStall } from '../hangs/types.js';
