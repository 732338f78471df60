// The device's tier: the worst of what the table says, what an earlier launch found and what this one measures.
//
// Measurements only ever lower it. An app that sheds work on a low tier reads better for that very reason.
import { openStore, readJson } from './delivery/storage.js';
import { quietly } from './errors.js';
import type { Device } from './identity/index.js';
import type { Config } from './options.js';
import type { Tier, TierTable } from './types.js';

/** A rank is a place in this list. */
const TIERS: Tier[] = ['high', 'mid', 'low'];
const DEMOTION = 't:';
const DEMOTION_LIFE_MS = 28 * 86400000;

type Demotion = [tier: Tier, epochMs: number, appVersion: string, firmware: string];

export interface Tiering {
  tier(): Tier;
  /** Has an earlier launch's demotion count. It is read when first needed, and only with consent. */
  recall(config: Config): void;
  /** Takes the engine's verdict. Needs consent. */
  demote(config: Config, rank: number): void;
}

/** -1 if `label` is not listed. */
function lookUp(tiers: Record<string, string> | undefined, label: string | undefined): number {
  return tiers && label && {}.hasOwnProperty.call(tiers, label)
    ? TIERS.indexOf(tiers[label] as Tier)
    : -1;
}

export function createTiering(table: TierTable | undefined, device: Device): Tiering {
  let measured = 0;
  let recalled: Config | undefined;
  let earlier: Demotion | [] | undefined;

  function readEarlier({ app, persist }: Config): Demotion | [] {
    const stored = readJson<Demotion>(openStore(persist), DEMOTION + app.name);
    // A clock that was set back must not stretch it by years.
    return stored &&
      stored[2] === app.version &&
      Math.abs(Date.now() - stored[1]) < DEMOTION_LIFE_MS
      ? stored
      : [];
  }

  function currentRank(): number {
    if (recalled?.consent) earlier ||= readEarlier(recalled);
    const { model, chipset, firmware } = device.labels();
    const listed = quietly(() => {
      const byModel = lookUp(table!.models, model);
      return byModel < 0 ? lookUp(table!.chipsets, chipset) : byModel;
    });
    // The firmware may be named late, and until then it is taken to be the same.
    const stillHolds = earlier && (!firmware || !earlier[3] || firmware === earlier[3]);
    return Math.max(measured, listed || 0, stillHolds ? TIERS.indexOf(earlier![0]!) : 0);
  }

  return {
    tier: () => TIERS[currentRank()]!,
    recall: (config) => (recalled = config),
    demote({ app, persist }, rank) {
      if (rank > currentRank()) {
        const demotion = [TIERS[rank], Date.now(), app.version, device.labels().firmware];
        openStore(persist).set(DEMOTION + app.name, JSON.stringify(demotion));
      }
      measured = Math.max(measured, rank);
    },
  };
}
