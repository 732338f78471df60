// The plugin for Rollup, and for Vite, which takes the same hooks.
const { restoreBlitsMaps } = require('./blits.js');
const { NAME, stampOutput, transformModule } = require('./build.js');
const { checkOptions } = require('./options.js');
const { uploadMaps } = require('./upload.js');

/** @typedef {import('../index.js').Options} Options */

/**
 * @param {import('rollup').OutputBundle} bundle
 * @returns {import('./build.js').Output}
 */
function outputOf(bundle) {
  return {
    names: Object.keys(bundle),
    read(name) {
      const file = bundle[name];
      return file.type === 'chunk' ? file.code : Buffer.from(file.source).toString();
    },
    write(name, text) {
      const file = bundle[name];
      if (file.type === 'chunk') file.code = text;
      else file.source = text;
    },
    mapNameOf(script) {
      const file = bundle[script];
      return (file.type === 'chunk' && file.sourcemapFileName) || undefined;
    },
  };
}

/**
 * @param {Options} [options]
 * @returns {import('rollup').Plugin}
 */
function rollup(options = {}) {
  checkOptions(options);
  /** @type {Map<string, import('./upload.js').ScriptMap[]>} Several outputs can be under way. */
  const mapsByOutput = new Map();
  /** @param {import('rollup').NormalizedOutputOptions} output */
  const keyOf = ({ dir, file, format, entryFileNames }) =>
    [dir, file, format, entryFileNames].join();
  return {
    name: NAME,
    // Last, wherever the plugin is listed: other plugins look for patterns in the source.
    transform: {
      order: 'post',
      handler(code, id) {
        return transformModule(code, id.replace(/\?.*/, ''), options, (text) => this.warn(text));
      },
    },
    generateBundle: {
      order: 'post',
      handler(output, bundle) {
        const scripts = Object.keys(bundle).filter((name) => bundle[name].type === 'chunk');
        mapsByOutput.set(keyOf(output), stampOutput(scripts, outputOf(bundle), options));
      },
    },
    async writeBundle(output) {
      if (options.upload) await uploadMaps(mapsByOutput.get(keyOf(output)) ?? [], options.upload);
    },
  };
}

/**
 * Vite's development server is left alone.
 * @param {Options} [options]
 */
function vite(options) {
  /** @param {{ plugins: readonly { name: string }[] }} config */
  const configResolved = ({ plugins }) => restoreBlitsMaps(plugins);
  return { ...rollup(options), apply: 'build', enforce: 'post', configResolved };
}

module.exports = { rollup, vite };
