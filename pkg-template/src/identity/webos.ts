// LG's webOS, which other brands ship too.
import { quietly } from '../errors.js';
import type { SetLabel } from './types.js';

interface Info {
  modelName?: string;
  platformVersion?: string;
  version?: string;
  brandName?: string;
  boardType?: string;
}

interface Bridge {
  onservicecallback(json: string): void;
  call(uri: string, json: string): void;
}

interface Globals {
  PalmSystem?: { deviceInfo: string };
  /** Present when the app bundles webOSTV.js. */
  webOS?: { deviceInfo(onInfo: (info: Info) => void): void };
  PalmServiceBridge?: new () => Bridge;
}

/** A bridge that is collected never answers. */
let bridge: Bridge | undefined;

export function detectWebOs(setLabel: SetLabel): void {
  const { PalmSystem, webOS, PalmServiceBridge } = window as Globals;
  if (!PalmSystem) return;
  const take = (info: Info): void => {
    setLabel('model', () => info.modelName !== 'webOS Device' && info.modelName);
    setLabel('firmware', () => info.version || info.platformVersion);
    setLabel('brand', () => info.brandName);
    setLabel('chipset', () => info.boardType!.split('_')[0]);
  };
  setLabel('platform', () => 'webos');
  quietly(() => take(JSON.parse(PalmSystem.deviceInfo) as Info));
  quietly(() => webOS?.deviceInfo(take));
  if (!PalmServiceBridge) return;
  bridge = new PalmServiceBridge();
  bridge.onservicecallback = (json) => quietly(() => take(JSON.parse(json) as Info));
  // Asking for the model or the firmware here too would fail until the viewer has accepted LG's
  // agreements.
  bridge.call('luna://com.webos.service.tv.systemproperty/getSystemInfo', '{"keys":["boardType"]}');
}
