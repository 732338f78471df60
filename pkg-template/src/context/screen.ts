// The label `screen`, from the route.
import type { Cancel } from '../clock.js';
import { quietly } from '../errors.js';
import { patch } from '../hangs/patch.js';
import { cancelAll, listenTo } from '../page/events.js';
import { foldIds, routeOf } from './route.js';

/** Names the screen of `route`. `folded` is the default name, which applies if it returns none. */
export type ScreenRule = (route: string, folded: string) => string | null | undefined;

/** Titles in routes look like names, and would each become a screen. */
const MOST_SCREENS = 50;

/** Returns a function that names the screen as it is now. */
export function createScreenNamer(rule: ScreenRule | undefined): () => string {
  const seen: string[] = [];
  return () => {
    const route = routeOf(location);
    const folded = foldIds(route);
    const name = quietly(() => rule?.(route, folded)) || folded;
    if (seen.indexOf(name) < 0 && seen.length < MOST_SCREENS) seen.push(name);
    return seen.indexOf(name) < 0 ? 'other' : name;
  };
}

/** These methods fire no event, so they are wrapped for as long as the probe measures. */
function afterHistoryCall(method: string, then: () => void): Cancel {
  // A wrapper on the object would hide one that another library puts on the prototype later.
  const owner = {}.hasOwnProperty.call(history, method) ? history : Object.getPrototypeOf(history);
  return patch(owner, method, (original, receiver, args) => {
    const result = original.apply(receiver, args);
    quietly(then);
    return result;
  });
}

export function watchRoute(onChange: () => void): Cancel {
  return cancelAll([
    listenTo(window, ['hashchange', 'popstate'], onChange),
    afterHistoryCall('pushState', onChange),
    afterHistoryCall('replaceState', onChange),
  ]);
}
