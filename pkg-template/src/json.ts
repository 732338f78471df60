// Writes JSON that other scripts on the page cannot change.
//
// Prototype.js before 1.7 and MooTools 1.2 put a `toJSON` on `Array.prototype` that returns text,
// so `JSON.stringify` writes each array as one string. Others put it on `Object.prototype`.

interface MaybeConvertible {
  toJSON?: unknown;
}

/** Like `JSON.stringify`. A value's own `toJSON`, such as that of a date, still applies. */
export function toJson(value: unknown): string {
  const ofArrays = ([] as MaybeConvertible).toJSON;
  const ofObjects = ({} as MaybeConvertible).toJSON;
  // A replacer makes `stringify` several times slower, so other pages do without.
  if (!ofArrays && !ofObjects) return JSON.stringify(value);
  return JSON.stringify(value, function (this: Record<string, unknown>, key, converted) {
    const original = this[key] as MaybeConvertible | null | undefined;
    const toJSON = original?.toJSON;
    return toJSON === ofArrays || toJSON === ofObjects ? original : converted;
  });
}
