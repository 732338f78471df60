// `loopscope/testing`: measuring an app in its own tests.
export { type Bucket, readHistogram } from '../histogram.js';
export { type Distribution, distribution, type Selection } from '../testing/distribution.js';
export { type MemorySink, memorySink } from '../testing/memory-sink.js';
