// Chromium before 49 and older WebKit stamp events with the wall clock. Newer engines use that of
// `performance.now()`.

/** Both clocks are rounded, so a fresh stamp can lie a little ahead. */
const ROUNDING_MS = 20;

/** In milliseconds. Negative if the stamp is missing or on neither clock. */
export function ageOf({ timeStamp }: Event, nowMs: number): number {
  let ageMs = nowMs - timeStamp;
  // The size of the stamp would not tell: a set that has not yet asked the network for the time
  // lives in 1970.
  if (ageMs < -ROUNDING_MS) ageMs = Date.now() - timeStamp;
  const fitsPageLife = ageMs >= -ROUNDING_MS && ageMs <= nowMs;
  return timeStamp > 0 && fitsPageLife ? Math.max(ageMs, 0) : -1;
}
