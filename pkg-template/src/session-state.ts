// The states of a session, and the rule that picks one. `session.ts` does what each state asks for.
import type { Status, Tier } from './types.js';

export interface Running {
  name: 'running';
  intervalMs: number;
  /** The tier of the open window. A summary has one tier, so a change closes the window. */
  tier: Tier;
}

export type State =
  /** `start` was called in this task. Storage can be slow, so it is first read in the next. */
  | { name: 'starting' }
  /** Between two other states. It never outlasts the change that caused it. */
  | { name: 'idle' }
  | { name: 'no-consent' }
  /** Left out by `sampleRate`, or switched off by the collector. */
  | { name: 'sampled-out' }
  /** Waiting for the engine, whether or not the page is visible. */
  | { name: 'loading' }
  | { name: 'hidden' }
  | { name: 'paused' }
  /** The only state with an open window. */
  | Running
  /** These two are final. */
  | { name: 'failed' }
  | { name: 'stopped' };

export type StateName = State['name'];
export type SettledName = Exclude<StateName, 'starting' | 'idle'>;

/** Everything that decides the state. */
export interface Conditions {
  hasConsent: boolean;
  isSampled: boolean;
  isEngineReady: boolean;
  isHidden: boolean;
  isPaused: boolean;
}

export function isFinal(state: State): state is { name: 'failed' } | { name: 'stopped' } {
  return state.name === 'failed' || state.name === 'stopped';
}

/** The state that the session should be in. The first line that applies wins. */
export function chooseState(current: State, conditions: Conditions): SettledName {
  if (isFinal(current)) return current.name;
  if (!conditions.hasConsent) return 'no-consent';
  if (!conditions.isSampled) return 'sampled-out';
  if (!conditions.isEngineReady) return 'loading';
  if (conditions.isHidden) return 'hidden';
  if (conditions.isPaused) return 'paused';
  return 'running';
}

/** Whether the session measures, or will as soon as it is loaded and in front. */
export function wantsSamples(name: SettledName): boolean {
  return name === 'loading' || name === 'running' || toStatus(name) === 'paused';
}

/** What the app is told. */
export function toStatus(name: SettledName): Status {
  return name === 'hidden' ? 'paused' : name;
}

/** For the `debug` log: the states in which it is not plain why nothing is sent. */
const EXPLANATIONS: Partial<Record<StateName, string>> = {
  'no-consent': 'call setConsent(true)',
  'sampled-out': 'by sampleRate or the collector',
  paused: 'call resume()',
  running: 'a summary is sent when a window closes',
};

export function describeState(name: StateName): string {
  const explanation = EXPLANATIONS[name];
  return explanation ? name + ': ' + explanation : name;
}
