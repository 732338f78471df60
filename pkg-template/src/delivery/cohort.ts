// The set's cohort: one of 32 groups, drawn once, by which statistics tell sets from sessions.
import { randomWord } from '../random.js';
import type { Store } from './storage.js';

const COHORT = 'g';
const COHORTS = 32;

/** `undefined` if it cannot be stored: a number that is new on each launch is no cohort. */
export function readOrDrawCohort(store: Store): number | undefined {
  const stored = store.get(COHORT) || '';
  if (/^\d+$/.test(stored) && Number(stored) < COHORTS) return Number(stored);
  const drawn = randomWord() % COHORTS;
  return store.set(COHORT, String(drawn)) ? drawn : undefined;
}
