// The package's corner of `localStorage`, which may be absent, forbidden or full.
//
// Each record has a key of its own, so two pages of one origin never overwrite each other.
// `docs/delivery.md` lists the keys: they are a stored format.
import { quietly } from '../errors.js';

export const PREFIX = 'loopscope:1:';

/** The key of the record that `hasRoomToSpare` writes and removes. */
const ROOM_TEST = 'x';
/** What the app must still be able to write, for a backlog to stay in storage. */
const SPARE_CHARS = 262144;

export interface Store {
  get(key: string): string | null | undefined;
  /** Whether it was stored. */
  set(key: string, value: string): boolean;
  remove(key: string): void;
  keys(start: string): string[];
  /** From now on it holds nothing, and leaves storage alone. */
  disable(): void;
}

/** A store that is not `isEnabled` holds nothing. */
export function openStore(isEnabled: boolean): Store {
  const use = <T>(work: (storage: Storage) => T): T | undefined =>
    isEnabled ? quietly(() => work(localStorage)) : undefined;
  return {
    get: (key) => use((storage) => storage.getItem(PREFIX + key)),
    set: (key, value) =>
      !!use((storage) => {
        storage.setItem(PREFIX + key, value);
        return true;
      }),
    remove: (key) => use((storage) => storage.removeItem(PREFIX + key)),
    keys(start) {
      const keys: string[] = [];
      use((storage) => {
        for (let index = 0; index < storage.length; index++) {
          const key = storage.key(index) || '';
          if (key.indexOf(PREFIX + start) === 0) keys.push(key.slice(PREFIX.length));
        }
      });
      return keys;
    },
    disable: () => (isEnabled = false),
  };
}

/** Browsers tell neither the quota nor what is left of it, so the only way to know is to try. */
export function hasRoomToSpare(store: Store): boolean {
  let filler = ' ';
  while (filler.length < SPARE_CHARS) filler += filler;
  const fits = store.set(ROOM_TEST, filler);
  store.remove(ROOM_TEST);
  return fits;
}

export function eraseStore(): void {
  const store = openStore(true);
  store.keys('').forEach(store.remove);
}

export function readJson<T>(store: Store, key: string): T | undefined {
  return quietly(() => JSON.parse(store.get(key) as string) as T) || undefined;
}
