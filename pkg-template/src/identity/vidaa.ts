// VIDAA, on Hisense and other brands.
import type { Found } from './types.js';

export function detectVidaa(found: Found): void {
  const ask = (name: string) => (): unknown =>
    (window as unknown as Record<string, () => unknown>)['Hisense_Get' + name]!();
  found(
    'platform',
    () => ('Hisense_GetModelName' in window || 'Hisense_GetFirmWareVersion' in window) && 'vidaa',
  );
  found('brand', ask('Brand'));
  found('model', ask('ModelName'));
  found('chipset', ask('ChipSetName'));
  found('firmware', ask('FirmWareVersion'));
}
