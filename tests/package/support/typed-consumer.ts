// Compiled, never run: what a strict TypeScript app writes, and mistakes that must not compile.
import { httpSink, start, type Probe, type Summary } from 'loopscope';
import { autoContext } from 'loopscope/context';
import { interactions } from 'loopscope/interactions';
import { overlay } from 'loopscope/overlay';
import { playback } from 'loopscope/playback';
import {
  assertBudget,
  createRecorder,
  fakeProbe,
  memorySink,
  type BudgetError,
  type Recording,
} from 'loopscope/testing';

const app = { name: 'tv-app', version: '1.0.0' };
const memory = memorySink();
const probe: Probe = start({
  app,
  sink: [httpSink('/v1/summaries'), memory, (summary: Summary) => summary.seq],
});
probe.setContext({ screen: 'player', row: 3, playback: null });

const recorder = createRecorder();
recorder.start(start, { app }).setDevice({ model: 'A' });
recorder.finish((recording: Recording) => {
  assertBudget(recording, {
    context: { screen: 'home' },
    p95: 50,
    'p99.9': 200,
    max: 500,
  }).percentile(50);
  assertBudget([recording, recording], { signal: 'frame', p50: 20, minSamples: 50 });
});
assertBudget(memory.summaries, { p90: 50 });
export const isSlow = (error: BudgetError): boolean => error.code === 'over-budget';

const player = playback();
const screen = (route: string, folded: string) => (route === '/' ? 'home' : folded);
start({ app, sink: memory, plugins: [autoContext({ screen }), interactions(), player, overlay()] });
player.frames(600, 2);
export const standIn: Probe = fakeProbe({ tier: 'low' });
assertBudget(memory.summaries, { signal: 'timing.screen-change', max: 400 });

// @ts-expect-error There is no such corner.
overlay({ corner: 'middle' });
// @ts-expect-error An app has a version.
start({ app: { name: 'tv-app' }, sink: memory });
// @ts-expect-error There is no such signal.
probe.configure({ signals: ['jank'] });
// @ts-expect-error There is no such limit.
assertBudget(memory.summaries, { median: 50 });
// @ts-expect-error A limit is a number.
assertBudget(memory.summaries, { p90: '50ms' });
