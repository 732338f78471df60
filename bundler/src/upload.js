// Sends a build's source maps to a collector, or puts them in a store.
const { execFile } = require('node:child_process');
const { mkdir, mkdtemp, rm, writeFile } = require('node:fs/promises');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { promisify } = require('node:util');

/** @typedef {import('../index.js').Upload} Upload */
/** @typedef {{ script: string, map: string }} ScriptMap The script's file name, and the JSON. */

const REQUEST_LIMIT_MS = 120_000;
const MOST_REPLY_CHARS = 300;

/**
 * @param {ScriptMap} scriptMap
 * @param {Upload} upload
 */
async function sendToCollector({ script, map }, upload) {
  const { app, version, collector = '', token = process.env.LOOPSCOPE_TOKEN } = upload;
  const url = new URL(collector);
  const route = ['v1', 'apps', app, 'versions', version, 'sourceMaps', script];
  // People paste the address that their sink posts to.
  const base = url.pathname.replace(/(\/v1\/summaries)?\/*$/, '');
  url.pathname = `${base}/${route.map(encodeURIComponent).join('/')}`;
  const authorization = token?.trim() && { Authorization: `Bearer ${token.trim()}` };
  const response = await fetch(url, {
    method: 'PUT',
    headers: { 'Content-Type': 'application/json', ...authorization },
    body: map,
    // A sign-in page would answer 200, and the source must go nowhere else.
    redirect: 'manual',
    signal: AbortSignal.timeout(REQUEST_LIMIT_MS),
  });
  const reply = (await response.text()).trim().slice(0, MOST_REPLY_CHARS);
  if (!response.ok) throw new Error(`${url.origin} answered ${response.status}: ${reply}`);
}

/**
 * Only the `loopscope` command can write to a store.
 * @param {ScriptMap[]} maps
 * @param {Upload} upload
 */
async function putInStore(maps, { app, version, store }) {
  const folder = await mkdtemp(join(tmpdir(), 'loopscope-maps-'));
  try {
    for (const [index, { script, map }] of maps.entries()) {
      // Scripts in different folders can have one name.
      await mkdir(join(folder, String(index)));
      await writeFile(join(folder, String(index), `${script}.map`), map);
    }
    const flags = [`--app=${app}`, `--version=${version}`, `--store=${store}`];
    await promisify(execFile)('loopscope', ['upload-maps', folder, ...flags]);
  } catch (error) {
    const { code, stderr } = /** @type {{ code?: string, stderr?: string }} */ (error);
    if (code === 'ENOENT') throw new Error('the `loopscope` command is not on PATH');
    throw stderr ? new Error(stderr.trim()) : error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * Rejects unless every map is stored: a release without its maps is found out only when it stalls.
 * @param {ScriptMap[]} maps
 * @param {Upload} upload
 */
async function uploadMaps(maps, upload) {
  try {
    if (!maps.length) throw new Error("the build made none. Turn on the bundler's source maps");
    if (upload.store) await putInStore(maps, upload);
    else for (const map of maps) await sendToCollector(map, upload);
  } catch (error) {
    const { message, cause } = /** @type {Error} */ (error);
    const reason = cause instanceof Error ? `${message}: ${cause.message}` : message;
    throw new Error(`loopscope-bundler: cannot upload the source maps: ${reason}`);
  }
}

module.exports = { uploadMaps };
