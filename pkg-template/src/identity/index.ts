// What is known of the hardware: what the platform says, overridden by what the app says.
import { quietly } from '../errors.js';
import { assign, change, type Changes, checkChanges, merge } from '../labels.js';
import type { Labels } from '../types.js';
import { detectClientHints } from './client-hints.js';
import { detectTitan } from './titan.js';
import { detectTizen } from './tizen.js';
import type { SetLabel } from './types.js';
import { detectVidaa } from './vidaa.js';
import { detectWebOs } from './webos.js';

const MAX_USER_AGENT_CHARS = 512;
/** Detection gives up to six labels. Past this many in all, new keys from the app are left out. */
const MAX_OVERRIDES = 32;

export interface Device {
  labels(): Labels;
  override(changes: Changes): void;
  /** Asks the platform, the first time only. `onLate` hears of answers that come afterwards. */
  detect(onLate: () => void): void;
}

export function checkDevice(input: unknown): Changes {
  change('device', {}, input);
  return checkChanges('device', input);
}

export function createDevice(): Device {
  const overrides: Changes = {};
  let detected: Changes | undefined;
  return {
    labels: () => merge(detected || {}, overrides),
    override(changes) {
      Object.keys(changes).forEach((key) => {
        if (key in overrides || Object.keys(overrides).length < MAX_OVERRIDES)
          overrides[key] = changes[key]!;
      });
    },
    detect(onLate) {
      if (detected) return;
      const known: Changes = (detected = {
        userAgent: navigator.userAgent.slice(0, MAX_USER_AGENT_CHARS),
      });
      let isLate = false;
      const setLabel: SetLabel = (key, read) => {
        const value = quietly(read);
        if (!value || typeof value !== 'string') return;
        assign(known, checkChanges('device', { [key]: value }));
        if (isLate) onLate();
      };
      [detectTizen, detectWebOs, detectVidaa, detectTitan].forEach((detect) =>
        quietly(() => detect(setLabel)),
      );
      if (!known.platform) quietly(() => detectClientHints(setLabel));
      isLate = true;
    },
  };
}
