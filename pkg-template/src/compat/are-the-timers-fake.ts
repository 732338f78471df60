// Jest and Vitest can replace the timers and the clock. There a timer that sets the next would keep
// "run all timers" going for ever, and a leap of the clock would read as a stall.

export function areTimersFake(): boolean {
  // `clock` is from @sinonjs/fake-timers, which both use. The other marks Jest's legacy timers.
  const { clock, _isMockFunction } = window.setTimeout as {
    clock?: unknown;
    _isMockFunction?: unknown;
  };
  return !!(clock || _isMockFunction);
}
