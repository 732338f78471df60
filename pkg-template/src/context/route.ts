// Turns the page's address into the name of a screen.

type Address = Pick<Location, 'protocol' | 'pathname' | 'hash'>;

/** One or two words, such as `settings`, `my-list`, `myList` or `top10`; or one such as `4k`. */
const NAME = /^([A-Za-z][a-z]{0,19}([-_A-Z][a-z]{1,19})?\d{0,2}|\d[a-z])$/;
/** The first part of a route is seldom an id, so it may have more words: `terms-of-use`. */
const FIRST_NAME = /^[A-Za-z][a-z_-]{0,39}$/;
/** What follows one of these is what the viewer typed. */
const SEARCH = /search|query|results|^find$|^q$/i;
const MOST_PARTS = 5;

/** The path that the app's router sees, without its query. */
export function routeOf({ protocol, pathname, hash }: Address): string {
  // A packaged app's path is only where it was installed.
  const page = protocol === 'file:' ? '' : pathname.replace(/\/index\.html?$/, '');
  // In an app with real paths, `#cast` is a place on the screen. In one without, it is a route.
  const isHashRoute = /^#!?\//.test(hash) || (hash.length > 1 && /^\/?$|\.html?$/.test(pathname));
  const route = isHashRoute ? hash.replace(/^#!?/, '') : page;
  return route.replace(/[?#;].*/, '').replace(/^\/*/, '/');
}

/** `/series/48210` becomes `/series/:id`. */
export function foldIds(route: string): string {
  let isTyped = false;
  const parts = route.split('/').filter(Boolean).slice(0, MOST_PARTS);
  const folded = parts.map((part, index) => {
    const word = part.replace(/\.html?$/, '');
    const isName = !isTyped && (NAME.test(word) || (index === 0 && FIRST_NAME.test(word)));
    isTyped ||= SEARCH.test(word);
    return isName ? part : ':id';
  });
  return '/' + folded.join('/');
}
