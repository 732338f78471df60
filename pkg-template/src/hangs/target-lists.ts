// Keeps a list for each event target, and finds the lists again without keeping a target alive.

const LEAST_REFERENCES_TO_PRUNE = 256;

interface Reference {
  deref(): object | undefined;
}

interface WeakGlobals<T> {
  WeakMap?: new () => { get(key: object): T[] | undefined; set(key: object, list: T[]): void };
  WeakRef?: new (target: object) => Reference;
}

export interface TargetLists<T> {
  listOf(target: object): T[];
  /** Without `WeakRef` (before Chromium 84), only those of the window and the document's tree. */
  everyItem(): T[];
}

/** `undefined` without `WeakMap`. */
export function createTargetLists<T>(): TargetLists<T> | undefined {
  const { WeakMap, WeakRef } = window as WeakGlobals<T>;
  if (!WeakMap) return undefined;
  const lists = new WeakMap();
  let references: Reference[] = [];
  let pruneAt = LEAST_REFERENCES_TO_PRUNE;

  function remember(target: object): void {
    if (!WeakRef || references.push(new WeakRef(target)) < pruneAt) return;
    references = references.filter((reference) => reference.deref());
    pruneAt = 2 * references.length + LEAST_REFERENCES_TO_PRUNE;
  }

  function findTargets(): (object | undefined)[] {
    if (WeakRef) return references.map((reference) => reference.deref());
    const elements: object[] = [].slice.call(document.getElementsByTagName('*'));
    return elements.concat(window, document);
  }

  return {
    listOf(target) {
      let list = lists.get(target);
      if (!list) {
        lists.set(target, (list = []));
        remember(target);
      }
      return list;
    },
    everyItem() {
      const items: T[] = [];
      findTargets().forEach((target) => {
        if (target) lists.get(target)?.forEach((item) => items.push(item));
      });
      return items;
    },
  };
}
