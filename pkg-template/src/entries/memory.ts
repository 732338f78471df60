// `loopscope/memory`: a plugin that samples the memory in use, from which the fleet side finds leaks.
export { memory, type MemoryOptions } from '../memory/plugin.js';
export type { MemoryEvidence, MemoryPoint, MemorySeries } from '../memory/types.js';
