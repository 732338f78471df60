// Titan OS, where the app has loaded its SDK.
import type { Found } from './types.js';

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

export function detectTitan(found: Found): void {
  const { TitanSDK } = window as Globals;
  if (!TitanSDK) return;
  found('platform', () => 'titanos');
  TitanSDK.deviceInfo.getDeviceInfo().then(
    (info) => {
      found('brand', () => info.Channel.brand);
      found('chipset', () => info.Product.platform);
      found('firmware', () => info.Product.firmwareVersion);
    },
    () => undefined,
  );
}
