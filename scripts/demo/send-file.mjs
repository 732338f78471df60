// @ts-check
// Serves the demo's files from www/, and the built scripts from dist/.
import { readFile } from 'node:fs/promises';

const ROOT = new URL('../../', import.meta.url);

// Plain names only. No segment can begin with a dot or hold an escape, so no path can lead out of its folder.
const PLAIN_PATH = /^(?:\/\w[\w.-]*)+\.(\w+)$/;

const CONTENT_TYPES = new Map([
  ['html', 'text/html'],
  ['css', 'text/css'],
  ['js', 'text/javascript'],
  ['map', 'application/json'],
]);

/**
 * @param {string} path As the request gave it, without the query.
 * @param {import('node:http').ServerResponse} response
 */
export async function sendFile(path, response) {
  const file = path === '/' ? '/index.html' : path;
  const type = CONTENT_TYPES.get(PLAIN_PATH.exec(file)?.[1] ?? '');
  const folder = file.startsWith('/dist/') ? '.' : 'www';
  const body = type && (await readFile(new URL(folder + file, ROOT)).catch(() => undefined));
  if (body)
    response
      .writeHead(200, { 'Content-Type': `${type}; charset=utf-8`, 'Cache-Control': 'no-cache' })
      .end(body);
  else response.writeHead(404, { 'Content-Type': 'text/plain' }).end('Not found\n');
}
