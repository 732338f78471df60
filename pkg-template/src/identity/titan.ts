// Titan OS, where the app has loaded its SDK.
import type { SetLabel } from './types.js';

interface Globals {
  TitanSDK?: {
    deviceInfo: {
      getDeviceInfo(): PromiseLike<{
        Channel: { brand: string };
        Product: { platform: string; firmwareVersion: string };
      }>;
    };
  };
}

export function detectTitan(setLabel: SetLabel): void {
  const { TitanSDK } = window as Globals;
  if (!TitanSDK) return;
  setLabel('platform', () => 'titanos');
  TitanSDK.deviceInfo.getDeviceInfo().then(
    (info) => {
      setLabel('brand', () => info.Channel.brand);
      setLabel('chipset', () => info.Product.platform);
      setLabel('firmware', () => info.Product.firmwareVersion);
    },
    () => undefined,
  );
}
