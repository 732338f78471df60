// Samsung's Tizen.
import type { SetLabel } from './types.js';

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

export function detectTizen(setLabel: SetLabel): void {
  const { webapis, tizen } = window as Globals;
  if (!tizen && !webapis?.productinfo) return;
  let hasModel: unknown;
  setLabel('platform', () => 'tizen');
  setLabel('brand', () => 'Samsung');
  setLabel('model', () => (hasModel = webapis!.productinfo.getRealModel()));
  // The code names the year and the board, which is the nearest that Tizen has to a chipset.
  setLabel('chipset', () => webapis!.productinfo.getModelCode());
  setLabel('firmware', () => webapis!.productinfo.getFirmware());
  if (hasModel) return;
  tizen?.systeminfo.getPropertyValue(
    'BUILD',
    (build) => {
      setLabel('model', () => build.model);
      setLabel('firmware', () => build.buildVersion);
    },
    () => undefined,
  );
}
