// Checks the plugin's options, and says which files they cover.
const { existsSync, readFileSync } = require('node:fs');

/** @typedef {import('../index.js').Options} Options */

const SCRIPT = /\.[cm]?[jt]sx?$/;
/** A part of a Vue or Svelte component, once its own plugin has compiled it. */
const COMPONENT = /\.(vue|svelte|blits)$/;
const PACKAGE_NAME = /.*(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)/;

/**
 * @param {unknown} isValid
 * @param {string} name
 * @param {string} rule
 */
function demand(isValid, name, rule) {
  if (!isValid) throw new Error(`loopscope-bundler: ${name} must be ${rule}`);
}

/**
 * @param {unknown} object
 * @param {string} name
 * @param {string[]} known
 */
function demandKeys(object, name, known) {
  demand(object && typeof object === 'object', name, 'an object');
  for (const key of Object.keys(/** @type {object} */ (object))) {
    demand(known.includes(key), `"${key}" in ${name}`, `one of ${known.join(', ')}`);
  }
}

/** @param {unknown} value */
const isText = (value) => typeof value === 'string' && value.trim() !== '';

/** @param {import('../index.js').Upload} upload */
function checkUpload(upload) {
  demandKeys(upload, 'upload', ['app', 'version', 'collector', 'token', 'store']);
  const { app, version, collector, store, token } = upload;
  demand(isText(app), 'upload.app', 'the `app.name` that the app gives to `start`');
  demand(isText(version), 'upload.version', 'the `app.version` that the app gives to `start`');
  demand(isText(collector) !== isText(store), 'upload', 'given either `collector` or `store`');
  demand(token === undefined || typeof token === 'string', 'upload.token', 'a string');
  if (!collector) return;
  const url = URL.canParse(collector) ? new URL(collector) : undefined;
  demand(/^https?:$/.test(url?.protocol ?? ''), 'upload.collector', 'an http or https URL');
  demand(!url?.password && !url?.username, 'upload.collector', 'without credentials: use `token`');
}

/** @param {Options} options */
function checkOptions(options) {
  demandKeys(options, 'the options', ['dependencies', 'exclude', 'upload']);
  const { dependencies = false, exclude, upload } = options;
  const isList = Array.isArray(dependencies) && dependencies.every(isText);
  demand(isList || typeof dependencies === 'boolean', 'dependencies', 'true or package names');
  demand(exclude === undefined || exclude instanceof RegExp, 'exclude', 'a regular expression');
  if (upload) checkUpload(upload);
}

/**
 * A linked copy of the probe lies outside `node_modules`.
 * @param {string} path
 */
function isProbe(path) {
  const root = /^(.*)\/dist\/(?:esm|cjs)\/\w+\.js$/.exec(path)?.[1];
  if (!root || !existsSync(`${root}/package.json`)) return false;
  return /"name":\s*"loopscope"/.test(readFileSync(`${root}/package.json`, 'utf8'));
}

/**
 * Whether a file, or a source in a map, is the app's own or of a dependency that was asked for.
 * @param {string} file
 * @param {Options} options
 */
function isAppFile(file, { dependencies = false }) {
  const path = file.replaceAll('\\', '/');
  const name = PACKAGE_NAME.exec(path)?.[1];
  if (!name) return !isProbe(path);
  if (name === 'loopscope') return false;
  return Array.isArray(dependencies) ? dependencies.includes(name) : dependencies;
}

/**
 * @param {string} path Without a query.
 * @param {Options} options
 */
function getsCheckpoints(path, options) {
  // A module that a plugin made up has no source to point at.
  if (path.startsWith('\0') || !(SCRIPT.test(path) || COMPONENT.test(path))) return false;
  const isExcluded = options.exclude && path.replaceAll('\\', '/').search(options.exclude) >= 0;
  return !isExcluded && isAppFile(path, options);
}

module.exports = { checkOptions, getsCheckpoints, isAppFile, SCRIPT };
