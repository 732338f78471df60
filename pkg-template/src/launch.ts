// How long the app took to launch.
import { pageClock } from './clock.js';
import { quietly } from './errors.js';

/**
 * Milliseconds since navigation began. `undefined` if the engine cannot tell, or knows that the
 * page was hidden.
 */
export function measureLaunch(): number | undefined {
  const clock = pageClock();
  // Only recent Chromium remembers a hide from before the probe started.
  const wasHidden = quietly(() =>
    (clock as Performance)
      .getEntriesByType('visibility-state')
      .some(({ name }) => name === 'hidden'),
  );
  return clock === Date || wasHidden ? undefined : Math.round(clock.now());
}
