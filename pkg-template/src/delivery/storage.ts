// The package's corner of `localStorage`, which may be absent, forbidden or full.
//
// Each record has a key of its own, so two pages of one origin never overwrite each other.
// `docs/delivery.md` lists the keys: they are a stored format.
import { quietly } from '../errors.js';

export const PREFIX = 'loopscope:1:';

export interface Store {
  get(key: string): string | null | undefined;
  /** Whether it was stored. */
  set(key: string, value: string): boolean;
  remove(key: string): void;
  keys(start: string): string[];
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
  };
}

export function eraseStore(): void {
  const store = openStore(true);
  store.keys('').forEach(store.remove);
}

export function readJson<T>(store: Store, key: string): T | undefined {
  return quietly(() => JSON.parse(store.get(key) as string) as T) || undefined;
}
