// Times event listeners, by putting a listener of its own before and after each: a bracket.
//
// The app's listener is registered as it is. A wrapper would have to be found again by
// `removeEventListener`, which cannot be done once that function is restored, and would make a
// second copy of a listener added before it.
import { type Cancel, pageClock } from '../clock.js';
import { quietly } from '../errors.js';
import { createFrame, frameOfCallback } from './frame.js';
import { type Method, patch } from './patch.js';
import { cancelAll, type Service } from './shared.js';
import { claimIfLong } from './span.js';
import { createTargetLists } from './target-lists.js';
import type { HangFrame } from './types.js';

type Options = AddEventListenerOptions | boolean | null | undefined;
type Listener = (event: Event) => void;

interface Bracket {
  before: Listener;
  after: Listener;
  /** Whether it is around the listener that these arguments would add or remove. */
  matches(args: unknown[]): boolean;
  isAborted(): boolean;
  /** Takes it off its target: at once, or after the listener if that is running. */
  remove(): void;
  removeNow(): void;
}

/** Until it is cancelled it follows removals, also while the page is hidden. */
export interface ListenerTimer extends Service {
  /** Brackets the listeners that are added from now on. The brackets outlast the `Cancel`. */
  watchAdditions(): Cancel[];
}

function isCapture(options: Options): boolean {
  return !!(typeof options === 'object' ? options?.capture : options);
}

/** Before `EventTarget` was a class, each kind of target had its own methods. */
function findMethodOwners(): object[] {
  const { EventTarget, Node } = window as Partial<typeof window>;
  if (EventTarget) return [EventTarget.prototype];
  return Node ? [window, Node.prototype] : [window];
}

export function startListenerTimer(): ListenerTimer {
  const bracketsOf = createTargetLists<Bracket>();
  // Without `WeakMap`, remembering a target would leak it.
  if (!bracketsOf) return { watchAdditions: () => [], cancel() {} };
  const { listOf, everyItem } = bracketsOf;
  const owners = findMethodOwners();
  const removers = owners.map((owner) => (owner as EventTarget).removeEventListener as Method);
  let isCancelled = false;

  function find(target: object, args: unknown[]): Bracket | undefined {
    const brackets = listOf(target);
    // The engine drops an aborted listener without a call that could be seen here.
    brackets.filter((each) => each.isAborted()).forEach((each) => each.remove());
    return brackets.filter((each) => each.matches(args))[0];
  }

  function createBracket(target: object, args: unknown[], removeListener: Method): Bracket {
    const type = args[0];
    const listener = args[1];
    const options = args[2] as AddEventListenerOptions | undefined;
    const capture = isCapture(options);
    const signal = options?.signal;
    const isOnce = options?.once;
    const siblings = listOf(target);
    const describe = (): HangFrame[] => [createFrame('on' + type), frameOfCallback(listener)];
    const takeOff = (own: Listener): unknown =>
      quietly(() => removeListener.call(target, type, own, capture));
    let startMs = 0;
    /** Stays set if the listener stops the event's propagation, so that `after` is not called. */
    let current: Event | undefined;
    let isRemoved = false;

    const bracket: Bracket = {
      before(event) {
        current = event;
        startMs = pageClock().now();
        if (isCancelled) bracket.removeNow();
        else if (isOnce) bracket.remove();
      },
      after(event) {
        if (current === event) claimIfLong({ source: 'callback', startMs, describe });
        current = undefined;
        if (isRemoved) bracket.removeNow();
      },
      matches: (other) =>
        !isRemoved &&
        other[0] === type &&
        other[1] === listener &&
        isCapture(other[2] as Options) === capture,
      isAborted: () => !!signal?.aborted,
      remove() {
        isRemoved = true;
        const isRunning = current?.currentTarget === target;
        if (isRunning) takeOff(bracket.before);
        else bracket.removeNow();
      },
      removeNow() {
        const index = siblings.indexOf(bracket);
        if (index >= 0) siblings.splice(index, 1);
        takeOff(bracket.before);
        takeOff(bracket.after);
      },
    };
    siblings.push(bracket);
    return bracket;
  }

  function watchAdditionsTo(owner: object, index: number): Cancel {
    return patch(owner, 'addEventListener', (add, receiver, args) => {
      const target = (receiver || window) as object;
      const bracket = quietly(() => {
        const isNew = args[1] && !find(target, args);
        return isNew ? createBracket(target, args, removers[index]!) : undefined;
      });
      if (!bracket) return add.apply(receiver, args);
      const addOwn = (own: Listener): unknown =>
        quietly(() => add.call(target, args[0], own, args[2]));
      addOwn(bracket.before);
      try {
        return add.apply(receiver, args);
      } finally {
        addOwn(bracket.after);
      }
    });
  }

  function watchRemovalsFrom(owner: object): Cancel {
    return patch(owner, 'removeEventListener', (remove, receiver, args) => {
      quietly(() => find((receiver || window) as object, args)?.remove());
      return remove.apply(receiver, args);
    });
  }

  const stopWatchingRemovals = cancelAll(owners.map(watchRemovalsFrom));
  return {
    watchAdditions: () => owners.map(watchAdditionsTo),
    cancel() {
      isCancelled = true;
      stopWatchingRemovals();
      everyItem().forEach((bracket) => bracket.removeNow());
    },
  };
}
