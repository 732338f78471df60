// Cut-down engines lack the means for some signals. Those stay absent, and the others must not wait
// for them.
import type { SignalName } from '../types.js';

/**
 * `cpu` works from one tick of the clock to the next, which would be a long task on a coarser one.
 */
const COARSEST_CPU_CLOCK_MS = 2;

export function canMeasure(signal: SignalName, clockStepMs: number): boolean {
  const page = window as Partial<typeof window>;
  if (signal === 'cpu') return clockStepMs <= COARSEST_CPU_CLOCK_MS;
  // Without the hop through a message there is no true reading.
  if (signal === 'task' || signal === 'microtask') return !!page.MessageChannel;
  // A frame that cannot be cancelled would outlive a hide or a stop.
  return signal === 'lag' || !!(page.requestAnimationFrame && page.cancelAnimationFrame);
}
