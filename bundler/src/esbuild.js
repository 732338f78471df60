// The plugin for esbuild.
const { readFileSync, writeFileSync } = require('node:fs');
const { readFile } = require('node:fs/promises');
const { extname, resolve } = require('node:path');
const { NAME, OUTPUT_SCRIPT, stampOutput, transformModule } = require('./build.js');
const { checkOptions, getsCheckpoints, SCRIPT } = require('./options.js');
const { uploadMaps } = require('./upload.js');

/** @typedef {import('../index.js').Options} Options */
/** @typedef {import('./build.js').Output} Output */

/** @param {string} path */
const withSlashes = (path) => path.replaceAll('\\', '/');

/**
 * @param {import('esbuild').OutputFile[]} files
 * @returns {Output}
 */
function outputInMemory(files) {
  const byName = Object.fromEntries(files.map((file) => [withSlashes(file.path), file]));
  return {
    names: Object.keys(byName),
    read: (name) => byName[name].text,
    write: (name, text) => void (byName[name].contents = Buffer.from(text)),
  };
}

/**
 * @param {string[]} paths
 * @returns {Output}
 */
function outputOnDisk(paths) {
  return { names: paths, read: (name) => readFileSync(name, 'utf8'), write: writeFileSync };
}

/**
 * @param {import('esbuild').OnLoadArgs} file
 * @param {import('esbuild').BuildOptions} settings
 * @param {Options} options
 * @returns {Promise<import('esbuild').OnLoadResult | undefined>}
 */
async function load({ path }, settings, options) {
  const extension = extname(path);
  const loader = settings.loader?.[extension] ?? extension.replace(/^\.[cm]?/, '');
  if (!/^[jt]sx?$/.test(loader) || !getsCheckpoints(path, options)) return undefined;
  /** @type {{ text: string }[]} */
  const warnings = [];
  const code = await readFile(path, 'utf8');
  const result = transformModule(code, path, options, (text) => warnings.push({ text }));
  if (!result) return { warnings };
  // esbuild takes a plugin's map only from a comment.
  const mapUrl = `data:application/json;base64,${Buffer.from(result.map).toString('base64')}`;
  return {
    contents: `${result.code}\n//# sourceMappingURL=${mapUrl}`,
    loader: /** @type {import('esbuild').Loader} */ (loader),
  };
}

/**
 * @param {Options} [options]
 * @returns {import('esbuild').Plugin}
 */
function esbuild(options = {}) {
  checkOptions(options);
  return {
    name: NAME,
    setup({ initialOptions: settings, onLoad, onEnd }) {
      // Nothing else says which files were written.
      settings.metafile = true;
      onLoad({ filter: SCRIPT, namespace: 'file' }, (file) => load(file, settings, options));
      onEnd(async ({ errors, outputFiles, metafile }) => {
        const goesToStdout = !outputFiles && !settings.outfile && !settings.outdir;
        if (errors.length || !metafile || goesToStdout) return;
        const folder = settings.absWorkingDir ?? '';
        const paths = Object.keys(metafile.outputs).map((name) => resolve(folder, name));
        const output = outputFiles
          ? outputInMemory(outputFiles)
          : outputOnDisk(paths.map(withSlashes));
        const scripts = output.names.filter(
          (name) => OUTPUT_SCRIPT.test(name) || name === '<stdout>',
        );
        const maps = stampOutput(scripts, output, options);
        if (options.upload) await uploadMaps(maps, options.upload);
      });
    },
  };
}

module.exports = { esbuild };
