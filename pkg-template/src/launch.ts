// Times that count from the start of navigation.
import { pageClock } from './clock.js';
import { quietly } from './errors.js';

/** Whole milliseconds since navigation began. `undefined` on an engine that cannot tell. */
export function pageAgeMs(): number | undefined {
  const clock = pageClock();
  return clock === Date ? undefined : Math.round(clock.now());
}

/** How long the launch has taken. `undefined` also if the engine knows that the page was hidden. */
export function measureLaunch(): number | undefined {
  // Only recent Chromium remembers a hide from before the probe started.
  const wasHidden = quietly(() =>
    (pageClock() as Performance)
      .getEntriesByType('visibility-state')
      .some(({ name }) => name === 'hidden'),
  );
  return wasHidden ? undefined : pageAgeMs();
}
