// `loopscope/testing`: measuring an app in its own tests.
export { type Bucket, readHistogram } from '../histogram.js';
export { assertBudget } from '../testing/assert-budget.js';
export type { Budget } from '../testing/budget.js';
export { type Distribution, distribution, type Selection } from '../testing/distribution.js';
export type { Measured } from '../testing/evidence.js';
export type { BudgetError, BudgetErrorCode } from '../testing/failure.js';
export { type FakeProbe, fakeProbe, type FakeProbeOptions } from '../testing/fake-probe.js';
export { type MemorySink, memorySink } from '../testing/memory-sink.js';
export { createRecorder, type Recorder, type Recording } from '../testing/recorder.js';
