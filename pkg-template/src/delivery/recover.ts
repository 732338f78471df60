// Takes over what earlier pages left in storage.
import { toJson } from '../json.js';
import type { Config } from '../options.js';
import type { Summary } from '../types.js';
import { ENTRY, entryKey, SMALL_BACKLOG_CHARS } from './backlog.js';
import { MARKER } from './crash-marker.js';
import type { Outbox } from './outbox.js';
import { hasRoomToSpare, readJson, type Store } from './storage.js';

/**
 * Records that are not for this page may belong to another app of the origin, so they get time and
 * room.
 */
const FOREIGN_LIFE_MS = 7 * 86400000;
const FOREIGN_CHARS = 262144;

export function recoverStored(
  store: Store,
  deadMarkers: string[],
  session: string,
  config: Config,
  outboxes: Outbox[],
): void {
  const records: { key: string; summary: Summary }[] = [];
  let foreignChars = 0;

  function discard(key: string): void {
    store.remove(key);
    outboxes[0]?.countLost(1);
  }

  store
    .keys(ENTRY)
    .concat(deadMarkers)
    .forEach((key) => {
      const owner = key.split(':')[1] as string;
      const hasLivingOwner =
        owner === session || (store.get(MARKER + owner) && deadMarkers.indexOf(MARKER + owner) < 0);
      if (hasLivingOwner) return;
      const summary = readJson<Summary>(store, key);
      if (summary && summary.app && summary.dropped) records.push({ key, summary });
      else discard(key);
    });

  records.sort((a, b) => a.summary.start - b.summary.start || a.summary.seq - b.summary.seq);
  const foreign = records.filter(({ key, summary }) => {
    const isOwnMarker = key === MARKER + summary.session && summary.app.name === config.app.name;
    const owners = outboxes.filter(
      (_, index) => isOwnMarker || key === entryKey(summary, config.sink[index]!.id),
    );
    owners.forEach((outbox) => outbox.adopt(summary));
    if (isOwnMarker) store.remove(key);
    return !owners.length;
  });
  const mustGiveWay = toJson(foreign).length > SMALL_BACKLOG_CHARS && !hasRoomToSpare(store);
  const maxForeignChars = mustGiveWay ? SMALL_BACKLOG_CHARS : FOREIGN_CHARS;
  foreign.reverse().forEach(({ key, summary }) => {
    foreignChars += toJson(summary).length;
    const isExpired = Date.now() - summary.start > FOREIGN_LIFE_MS;
    if (isExpired || foreignChars > maxForeignChars) discard(key);
  });
}
