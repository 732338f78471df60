// Cut-down engines lack the means for some signals. Those stay absent, and the others must not wait for them.
import type { SignalName } from '../types.js';

export function canMeasure(signal: SignalName): boolean {
  const page = window as Partial<typeof window>;
  // Without the hop through a message there is no true reading.
  if (signal === 'task' || signal === 'microtask') return !!page.MessageChannel;
  // A frame that cannot be cancelled would outlive a hide or a stop.
  return signal === 'lag' || !!(page.requestAnimationFrame && page.cancelAnimationFrame);
}
