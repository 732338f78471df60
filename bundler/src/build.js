// The steps of a build that are the same in every bundler.
const { posix } = require('node:path');
const { addCheckpoints } = require('./checkpoints.js');
const { mapUrlOf, stampScript } = require('./debug-ids.js');
const { getsCheckpoints, isAppFile } = require('./options.js');

/** @typedef {import('../index.js').Options} Options */

/**
 * A build's output, by names with forward slashes.
 * @typedef {object} Output
 * @property {string[]} names
 * @property {(name: string) => string} read
 * @property {(name: string, text: string) => void} write
 * @property {(script: string) => string | undefined} [mapNameOf] Where the bundler can tell.
 */

const NAME = 'loopscope';
/** webpack's names can have a query. */
const OUTPUT_SCRIPT = /\.[cm]?js($|\?)/;

/**
 * @param {string} code
 * @param {string} path
 * @param {Options} options
 * @param {(message: string) => void} warn
 */
function transformModule(code, path, options, warn) {
  if (!getsCheckpoints(path, options)) return undefined;
  try {
    return addCheckpoints(code, path);
  } catch (error) {
    // Syntax that is too new or nested too deeply for the parser must not stop a build.
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    warn(`${path} gets no checkpoints, because it could not be parsed: ${error.message}`);
    return undefined;
  }
}

/**
 * @param {string} script
 * @param {string} code
 * @param {Output} output
 */
function findMapName(script, code, output) {
  const url = mapUrlOf(code);
  const candidates = [
    output.mapNameOf?.(script),
    script.replace(/$|\?/, '.map$&'),
    url && posix.join(posix.dirname(script), url),
  ];
  return candidates.find((name) => name && output.names.includes(name));
}

/**
 * Gives every script of the output its debug id, and returns the maps to upload.
 * @param {string[]} scripts
 * @param {Output} output
 * @param {Options} options
 * @returns {import('./upload.js').ScriptMap[]}
 */
function stampOutput(scripts, output, options) {
  return scripts.flatMap((name) => {
    const original = output.read(name);
    const mapName = findMapName(name, original, output);
    const mapFile = mapName && output.read(mapName);
    const { code, map } = stampScript(original, mapFile, (source) => isAppFile(source, options));
    output.write(name, code);
    if (mapName && map) output.write(mapName, map);
    return map ? [{ script: posix.basename(name.replace(/\?.*/, '')), map }] : [];
  });
}

module.exports = { NAME, OUTPUT_SCRIPT, stampOutput, transformModule };
