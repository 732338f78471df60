// The device's tier: the worst of what the table says, what an earlier launch found and what this
// one measures.
//
// Measurements only ever lower it. An app that sheds work on a low tier reads better for that very
// reason.
import { openStore, readJson } from './delivery/storage.js';
import { quietly } from './errors.js';
import type { Device } from './identity/index.js';
import { toJson } from './json.js';
import type { Config } from './options.js';
import type { Tier, TierTable } from './types.js';

/** A rank is a place in this list. */
const TIERS: Tier[] = ['high', 'mid', 'low'];
const DEMOTION = 't:';
const DEMOTION_LIFE_MS = 28 * 86400000;

type StoredDemotion = [tier: Tier, epochMs: number, appVersion: string, firmware?: string];

/** What an earlier launch measured, and on which firmware. */
interface Demotion {
  rank: number;
  firmware?: string | undefined;
}

export interface Tiering {
  tier(): Tier;
  /** Lets an earlier launch's demotion count. It is read when first needed, with consent only. */
  useStoredDemotion(config: Config): void;
  /** Takes the engine's verdict. Needs consent. */
  demote(config: Config, rank: number): void;
}

/** -1 if `label` is not listed. */
function lookUp(tiers: Record<string, string> | undefined, label: string | undefined): number {
  return tiers && label && {}.hasOwnProperty.call(tiers, label)
    ? TIERS.indexOf(tiers[label] as Tier)
    : -1;
}

function readDemotion({ app, persist }: Config): Demotion {
  const stored = readJson<StoredDemotion>(openStore(persist), DEMOTION + app.name);
  if (!stored) return { rank: 0 };
  const { 0: tier, 1: epochMs, 2: appVersion, 3: firmware } = stored;
  // A clock that was set back must not stretch it by years.
  const isRecent = Math.abs(Date.now() - epochMs) < DEMOTION_LIFE_MS;
  const holds = isRecent && appVersion === app.version;
  return { rank: holds ? TIERS.indexOf(tier) : 0, firmware };
}

export function createTiering(table: TierTable | undefined, device: Device): Tiering {
  let measuredRank = 0;
  let sessionConfig: Config | undefined;
  let earlier: Demotion | undefined;

  function earlierRank(firmware: string | undefined): number {
    if (sessionConfig?.consent) earlier ||= readDemotion(sessionConfig);
    if (!earlier) return 0;
    // The firmware may be named late, and until then it is taken to be the same.
    const isNewFirmware = firmware && earlier.firmware && firmware !== earlier.firmware;
    return isNewFirmware ? 0 : earlier.rank;
  }

  function currentRank(): number {
    const { model, chipset, firmware } = device.labels();
    const listedRank = quietly(() => {
      const byModel = lookUp(table?.models, model);
      return byModel < 0 ? lookUp(table?.chipsets, chipset) : byModel;
    });
    return Math.max(measuredRank, listedRank || 0, earlierRank(firmware));
  }

  return {
    tier: () => TIERS[currentRank()]!,
    useStoredDemotion: (config) => (sessionConfig = config),
    demote({ app, persist }, rank) {
      if (rank > currentRank()) {
        const demotion = [TIERS[rank], Date.now(), app.version, device.labels().firmware];
        openStore(persist).set(DEMOTION + app.name, toJson(demotion));
      }
      measuredRank = Math.max(measuredRank, rank);
    },
  };
}
