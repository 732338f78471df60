// Times event listeners, by putting a listener of its own before and after each.
//
// The app's listener is registered as it is. A wrapper would have to be found again by `removeEventListener`, which
// cannot be done once that function is restored, and would make a second copy of a listener added before it.
import { type Cancel, pageClock } from '../clock.js';
import { quietly } from '../errors.js';
import { createFrame, frameOfCallback } from './frame.js';
import { type Method, patch } from './patch.js';
import { claimSince } from './span.js';

interface Bracket {
  type: unknown;
  listener: unknown;
  isCapture: boolean;
  signal: AbortSignal | undefined;
  before(event: Event): void;
  after(event: Event): void;
  /** Takes it off its target: at once, or after the listener if that is running. */
  remove(): void;
}

interface BracketsByTarget {
  get(target: object): Bracket[] | undefined;
  set(target: object, brackets: Bracket[]): void;
}

export interface ListenerTimer {
  /** Brackets the listeners that are added until it is cancelled. The brackets outlast that, as they must a hide. */
  watch(): Cancel[];
  /** Removes the brackets on `window` and `document`. Elements are not held, so theirs go with their next event. */
  release(): void;
}

type Options = AddEventListenerOptions | boolean | null | undefined;

const isCapture = (options: Options): boolean =>
  !!(options && (typeof options !== 'object' || options.capture));

/** `undefined` without `WeakMap`, where remembering a target would leak it. */
export function createListenerTimer(): ListenerTimer | undefined {
  const globals = window as {
    WeakMap?: new () => BracketsByTarget;
    EventTarget?: { prototype: object };
  };
  if (!globals.WeakMap) return undefined;
  const byTarget = new globals.WeakMap();
  const clock = pageClock();
  let isReleased = false;

  function find(target: object, args: unknown[]): Bracket | undefined {
    const capture = isCapture(args[2] as Options);
    const brackets = byTarget.get(target);
    // The engine drops an aborted listener without a call that could be seen here.
    brackets?.filter((each) => each.signal?.aborted).forEach((each) => each.remove());
    return brackets?.filter(
      (each) => each.type === args[0] && each.listener === args[1] && each.isCapture === capture,
    )[0];
  }

  function createBracket(target: object, args: unknown[], removeListener: Method): Bracket {
    const type = args[0] as string;
    const listener = args[1];
    const options = args[2] as AddEventListenerOptions | undefined;
    const siblings = byTarget.get(target) || [];
    let startMs = 0;
    /** Stays set if the listener stops the event's propagation, so `after` checks that it is the same. */
    let running: Event | undefined;
    let isLeaving = !!options?.once;
    const takeOff = (own: (event: Event) => void): unknown =>
      removeListener.call(target, type, own, options);
    const bracket: Bracket = {
      type,
      listener,
      isCapture: isCapture(options),
      signal: options?.signal,
      before(event) {
        running = event;
        startMs = clock.now();
        if (isReleased || isLeaving) bracket.remove();
      },
      after(event) {
        const hasRun = running === event;
        running = undefined;
        if (isLeaving) bracket.remove();
        if (hasRun)
          claimSince(startMs, 'callback', () => [
            createFrame('on' + type),
            frameOfCallback(listener),
          ]);
      },
      remove() {
        const index = siblings.indexOf(bracket);
        if (index >= 0) siblings.splice(index, 1);
        isLeaving = true;
        quietly(() => {
          takeOff(bracket.before);
          if (!running || isReleased) takeOff(bracket.after);
        });
      },
    };
    siblings.push(bracket);
    byTarget.set(target, siblings);
    return bracket;
  }

  function watchOwner(owner: object): Cancel[] {
    const removeListener = (owner as EventTarget).removeEventListener as Method;
    return [
      patch(owner, 'addEventListener', (add, receiver, args) => {
        const target = (receiver || window) as object;
        const bracket = quietly(
          () => args[1] && !find(target, args) && createBracket(target, args, removeListener),
        );
        const addOwn = (side: 'before' | 'after'): unknown =>
          bracket && quietly(() => add.call(target, args[0], (bracket as Bracket)[side], args[2]));
        addOwn('before');
        try {
          return add.apply(receiver, args);
        } finally {
          addOwn('after');
        }
      }),
      patch(owner, 'removeEventListener', (remove, receiver, args) => {
        quietly(() => find((receiver || window) as object, args)?.remove());
        return remove.apply(receiver, args);
      }),
    ];
  }

  return {
    watch() {
      isReleased = false;
      // Before `EventTarget` was a class, each kind of target had its own methods.
      const shared = globals.EventTarget?.prototype;
      if (shared) return watchOwner(shared);
      return watchOwner(window).concat(quietly(() => watchOwner(Node.prototype)) || []);
    },
    release() {
      isReleased = true;
      [window, document].forEach((target) =>
        byTarget
          .get(target)
          ?.slice()
          .forEach((bracket) => bracket.remove()),
      );
    },
  };
}
