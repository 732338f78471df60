// The loader through which webpack 4 and 5 run the transform.
const { transformModule } = require('./build.js');

// The cast keeps TypeScript from reading the package's CommonJS types, which do not parse.
/** @type {(maps: unknown[], loadNested: () => null) => { toString(): string }} */
const remapping = require(/** @type {string} */ ('@jridgewell/remapping'));

/**
 * @this {import('webpack').LoaderContext<import('../index.js').Options>}
 * @param {string} code
 * @param {any} [earlierMap] From the loaders before this one.
 * @param {any} [meta]
 */
module.exports = function addCheckpointsLoader(code, earlierMap, meta) {
  const options = /** @type {import('../index.js').Options} */ (this.query);
  const warn = (/** @type {string} */ text) => this.emitWarning(new Error(text));
  const result = transformModule(code, this.resourcePath, options, warn);
  if (!result) return this.callback(null, code, earlierMap, meta);
  // webpack leaves it to each loader to join its map to the one before.
  const map = earlierMap ? remapping([result.map, earlierMap], () => null).toString() : result.map;
  this.callback(null, result.code, JSON.parse(map));
};
