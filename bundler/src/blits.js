// Restores the source maps that a Vite plugin of Blits throws away.
//
// Its `reactivityGuard` adds a line to each computed value and returns an empty map, after which no
// place in that component leads back to its source.
const { GenMapping, addSegment, toEncodedMap } = require('@jridgewell/gen-mapping');
const { diffWordsWithSpace } = require('diff');

/** @typedef {{ line: number, column: number }} Place */

/**
 * @param {Place} place
 * @param {string} token A line feed comes as a token of its own.
 */
function advance(place, token) {
  place.line += token === '\n' ? 1 : 0;
  place.column = token === '\n' ? 0 : place.column + token.length;
}

/**
 * Maps each word that `after` has kept of `before`.
 * @param {string} before
 * @param {string} after
 * @param {string} path
 */
function mapByComparing(before, after, path) {
  const map = new GenMapping();
  const from = { line: 0, column: 0 };
  const to = { line: 0, column: 0 };
  for (const { value, added, removed } of diffWordsWithSpace(before, after)) {
    for (const [token] of value.matchAll(/[\w$]+|[^]/g)) {
      const isKept = !added && !removed && token.trim();
      if (isKept) addSegment(map, to.line, to.column, path, from.line, from.column);
      if (!added) advance(from, token);
      if (!removed) advance(to, token);
    }
  }
  return toEncodedMap(map);
}

/** @param {readonly { name: string, transform?: unknown }[]} plugins */
function restoreBlitsMaps(plugins) {
  const guard = plugins.find(({ name }) => name === 'reactivityGuard');
  const transform = guard?.transform;
  if (!guard || typeof transform !== 'function') return;
  /** @type {(this: unknown, code: string, id: string, options: unknown) => Promise<unknown>} */
  guard.transform = async function (code, id, options) {
    const result = await transform.call(this, code, id, options);
    if (result?.map?.mappings !== '') return result;
    return { ...result, map: mapByComparing(code, result.code, id) };
  };
}

module.exports = { restoreBlitsMaps };
