// The summaries that wait for any sink: holds them to one limit, and keeps them in storage while
// the app has room to spare there.
import { now } from '../clock.js';
import { toJson } from '../json.js';
import type { Summary } from '../types.js';
import { hasRoomToSpare, PREFIX, type Store } from './storage.js';

/** The start of the keys of stored summaries: `s:SESSION:SEQ:SINK`. */
export const ENTRY = 's:';
// The check for room writes a long string, which takes milliseconds. So it is not made for the few
// summaries that wait in normal use, and its answer is used for a while.
export const SMALL_BACKLOG_CHARS = 8192;
const ROOM_CHECK_INTERVAL_MS = 30000;

/** A sink, as the backlog knows it. */
export interface Owner {
  id: string;
  store: Store;
  /** Removes the entry and counts the loss. */
  evict(entry: Entry): void;
}

export interface Entry {
  owner: Owner;
  key: string;
  seq: number;
  json: string;
  /** What it counts towards the limit. */
  bytes: number;
  /** This summary and the lost ones that it tells of. */
  summariesLostIfEvicted: number;
  isStored: boolean;
  /** Grows with each arrival and attempt, so that the entry that has waited longest goes next. */
  turn?: number;
  isSending?: boolean;
  /** It has had a beacon and no real attempt. */
  awaitsAttempt?: boolean;
  /** Present while nobody waits for the attempt, so that closing may leave no timer. */
  cancelTimeout?: (() => void) | undefined;
}

export interface Backlog {
  /** Oldest first. */
  entriesOf(owner: Owner): Entry[];
  /** Evicts others if it must. The new entry is always taken. */
  add(owner: Owner, summary: Summary, isOutsideLimit?: boolean): Entry;
  remove(entry: Entry): void;
  /** Applies the limit, and gives up storage if the app is running out of it. */
  trim(): void;
  /** Lets an entry go if another page has removed its record, having delivered or erased it. */
  recheck(storageKey: string | null): void;
}

export function entryKey(summary: Summary, sinkId: string): string {
  return ENTRY + summary.session + ':' + summary.seq + ':' + sinkId;
}

/** Browsers may keep any character outside ASCII in two bytes, and UTF-8 needs up to three. */
function countBytes(json: string): number {
  return json.length + 2 * json.replace(/[ -~]+/g, '').length;
}

function totalBytes(entries: Entry[]): number {
  return entries.reduce((sum, entry) => sum + entry.bytes, 0);
}

export function createBacklog(store: Store, limitBytes: number): Backlog {
  let entries: Entry[] = [];
  let hasRoom = true;
  let roomCheckedAt = -Infinity;

  function entriesOf(owner: Owner): Entry[] {
    return entries.filter((entry) => entry.owner === owner);
  }

  function remove(entry: Entry): void {
    entries = entries.filter((other) => other !== entry);
    entry.owner.store.remove(entry.key);
  }

  /** The oldest of the sink that holds the most. So one sink may use all that the others don't. */
  function nextToEvict(): Entry | undefined {
    const seen: Owner[] = [];
    let chosen: Entry | undefined;
    let mostBytes = 0;
    entries.forEach((entry) => {
      if (entry.isSending || !entry.bytes || seen.indexOf(entry.owner) >= 0) return;
      seen.push(entry.owner);
      const bytes = totalBytes(entriesOf(entry.owner));
      if (bytes <= mostBytes) return;
      mostBytes = bytes;
      chosen = entry;
    });
    return chosen;
  }

  function makeRoom(bytes: number): void {
    while (totalBytes(entries) + bytes > limitBytes) {
      const entry = nextToEvict();
      if (!entry) return;
      entry.owner.evict(entry);
    }
  }

  function checkRoom(persistent: Entry[]): void {
    if (persistent.reduce((sum, { json }) => sum + json.length, 0) <= SMALL_BACKLOG_CHARS) {
      hasRoom = true;
    } else if (now() - roomCheckedAt >= ROOM_CHECK_INTERVAL_MS) {
      roomCheckedAt = now();
      hasRoom = hasRoomToSpare(store);
    }
  }

  function save(entry: Entry): boolean {
    return (entry.isStored ||= store.set(entry.key, entry.json));
  }

  /** Where the app is short of storage, all but each sink's newest entry wait in memory alone. */
  function updateStorage(): void {
    const persistent = entries.filter((entry) => entry.owner.store === store);
    checkRoom(persistent);
    // A write that fails says the same as the check, and sooner.
    hasRoom &&= persistent.every(save);
    if (hasRoom) return;
    const owners = persistent.map((entry) => entry.owner);
    // Oldest first, so that the room is free by the time the newest is written.
    persistent.forEach((entry, index) => {
      if (owners.lastIndexOf(entry.owner) === index) return save(entry);
      store.remove(entry.key);
      entry.isStored = false;
    });
  }

  return {
    entriesOf,
    add(owner, summary, isOutsideLimit) {
      const json = toJson(summary);
      const entry: Entry = {
        owner,
        key: entryKey(summary, owner.id),
        seq: summary.seq,
        json,
        bytes: isOutsideLimit ? 0 : countBytes(json),
        summariesLostIfEvicted: 1 + (summary.dropped.summaries || 0),
        isStored: false,
      };
      makeRoom(entry.bytes);
      entries.push(entry);
      updateStorage();
      return entry;
    },
    remove,
    trim() {
      makeRoom(0);
      updateStorage();
    },
    recheck(storageKey) {
      entries = entries.filter(
        (entry) => PREFIX + entry.key !== storageKey || entry.isSending || store.get(entry.key),
      );
    },
  };
}
