// VIDAA, on Hisense and other brands.
import type { SetLabel } from './types.js';

export function detectVidaa(setLabel: SetLabel): void {
  const ask = (name: string) => (): unknown =>
    (window as unknown as Record<string, () => unknown>)['Hisense_Get' + name]!();
  setLabel(
    'platform',
    () => ('Hisense_GetModelName' in window || 'Hisense_GetFirmWareVersion' in window) && 'vidaa',
  );
  setLabel('brand', ask('Brand'));
  setLabel('model', ask('ModelName'));
  setLabel('chipset', ask('ChipSetName'));
  setLabel('firmware', ask('FirmWareVersion'));
}
