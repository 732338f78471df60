// Samsung's Tizen.
import type { Found } from './types.js';

interface Globals {
  /** Needs `webapis.js` and the `productinfo` privilege. */
  webapis?: {
    productinfo: { getRealModel(): string; getModelCode(): string; getFirmware(): string };
  };
  tizen?: {
    systeminfo: {
      getPropertyValue(
        id: 'BUILD',
        onValue: (build: { model: string; buildVersion: string }) => void,
        onError: () => void,
      ): void;
    };
  };
}

export function detectTizen(found: Found): void {
  const { webapis, tizen } = window as Globals;
  if (!tizen && !webapis?.productinfo) return;
  let hasModel: unknown;
  found('platform', () => 'tizen');
  found('brand', () => 'Samsung');
  found('model', () => (hasModel = webapis!.productinfo.getRealModel()));
  // The code names the year and the board, which is the nearest that Tizen has to a chipset.
  found('chipset', () => webapis!.productinfo.getModelCode());
  found('firmware', () => webapis!.productinfo.getFirmware());
  if (hasModel) return;
  tizen?.systeminfo.getPropertyValue(
    'BUILD',
    (build) => {
      found('model', () => build.model);
      found('firmware', () => build.buildVersion);
    },
    () => undefined,
  );
}
