// The client hint for the model, on sets whose user agent hides it: an Xbox sends that of desktop
// Edge, and current Android calls every model `K`. The collector works out the rest from it.
import type { SetLabel } from './types.js';

interface Browser {
  userAgentData?: { getHighEntropyValues(names: ['model']): PromiseLike<{ model?: string }> };
}

export function detectClientHints(setLabel: SetLabel): void {
  (navigator as Browser).userAgentData?.getHighEntropyValues(['model']).then(
    (info) => setLabel('model', () => info.model),
    () => undefined,
  );
}
