// Tells a slice's timings from the probe's own signals.

const PREFIX = 'timing.';

/** `open-details` for the signal `timing.open-details`, and `undefined` for one such as `lag`. */
export function timingName(signal: string): string | undefined {
  return signal.indexOf(PREFIX) === 0 ? signal.slice(PREFIX.length) : undefined;
}
