// Minifies a bundle, and shortens the property names that only the core's own modules use.
import { minify } from 'terser';

/**
 * Renamed wherever they follow a dot or are a key. So none may be part of the public types, of a
 * stored record, of the summary or of anything that the core uses on the platform, and none may be
 * reached through a string.
 */
export const INTERNAL_NAMES = `
  adopt begin bytes callBack cancelTimeout config countLost depth detect enqueue enter hear imports interject
  isBusy isInsideChange json labels leastIntervalMs loaders needsEngine onDue onHidden onTrap override presence put
  recheck reconcile report run setAwake setPaused stalled summarize take timer turn wake wasReported work worth
  demote judged onVerdict recall tiering isStored needsAttempt press mark spread finish
`
  .trim()
  .split(/\s+/);

/** The other entries talk to vendors' code, whose names are not known here. */
const CORE_ENTRIES = ['index', 'wasm', 'es5'];

/**
 * @param {string} entry its name
 * @param {string} source ES5 statements and an `export`
 */
export async function minifyEntry(entry, source) {
  const properties = { regex: new RegExp(`^(${INTERNAL_NAMES.join('|')})$`), builtins: true };
  const { code = '' } = await minify(source, {
    module: true,
    ecma: 5,
    // Inlining functions that have variables saves characters, but breaks the repeats that gzip
    // lives on.
    compress: { passes: 3, arrows: false, pure_getters: 'strict', inline: 2, lhs_constants: false },
    mangle: { properties: CORE_ENTRIES.includes(entry) && properties },
    format: { ascii_only: true, webkit: true },
  });
  return code;
}
