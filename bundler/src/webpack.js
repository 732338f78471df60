// The plugin for webpack 4 and 5.
const { NAME, OUTPUT_SCRIPT, stampOutput } = require('./build.js');
const { checkOptions, getsCheckpoints } = require('./options.js');
const { uploadMaps } = require('./upload.js');

/** @typedef {import('../index.js').Options} Options */

/**
 * @param {import('webpack').Compilation} compilation
 * @returns {import('./build.js').Output}
 */
function outputOf(compilation) {
  const { webpack } = compilation.compiler;
  return {
    names: Object.keys(compilation.assets),
    read: (name) => compilation.assets[name].source().toString(),
    write(name, text) {
      // webpack 4 does not share its source classes, and needs only these two methods.
      const plain = { source: () => text, size: () => Buffer.byteLength(text) };
      const source = webpack ? new webpack.sources.RawSource(text) : plain;
      compilation.updateAsset(name, /** @type {import('webpack').sources.Source} */ (source));
    },
    mapNameOf: (script) => [compilation.getAsset(script)?.info.related?.sourceMap ?? []].flat()[0],
  };
}

/**
 * The scripts that webpack made, and not those that were only copied, as a vendor's SDK may be.
 * @param {import('webpack').Compilation} compilation
 */
function scriptsOf(compilation) {
  const files = new Set([...compilation.chunks].flatMap((chunk) => [...chunk.files]));
  return [...files].filter((name) => OUTPUT_SCRIPT.test(name) && compilation.assets[name]);
}

/**
 * @param {Options} [options]
 * @returns {import('webpack').WebpackPluginInstance}
 */
function webpack(options = {}) {
  checkOptions(options);
  const { dependencies, exclude } = options;
  return {
    apply(compiler) {
      const isWebpack4 = !compiler.webpack;
      compiler.options.module.rules.push({
        enforce: 'post',
        test: (path) => getsCheckpoints(path.replace(/\?.*/, ''), options),
        // `new URL('./file.js', import.meta.url)` asks for the file as it is.
        ...(!isWebpack4 && { dependency: { not: 'url' } }),
        use: [
          { loader: require.resolve('./webpack-loader.js'), options: { dependencies, exclude } },
        ],
      });

      /** @type {import('./upload.js').ScriptMap[]} */
      let maps = [];
      compiler.hooks.thisCompilation.tap(NAME, (compilation) => {
        const stamp = () => {
          maps = stampOutput(scriptsOf(compilation), outputOf(compilation), options);
        };
        if (isWebpack4) return compilation.hooks.optimizeAssets.tap(NAME, stamp);
        // After the maps are made, and before the names get their content hashes.
        const stage = compiler.webpack.Compilation.PROCESS_ASSETS_STAGE_DEV_TOOLING + 1;
        compilation.hooks.processAssets.tap({ name: NAME, stage }, stamp);
      });
      compiler.hooks.afterEmit.tapPromise(NAME, async ({ errors }) => {
        if (options.upload && !errors.length) await uploadMaps(maps, options.upload);
      });
    },
  };
}

module.exports = { webpack };
