// @ts-check
// Serves the demo's page, style sheets and video from www/.
import { readFile } from 'node:fs/promises';

const WWW = new URL('../../www/', import.meta.url);

// No segment can begin with a dot or hold an escape, so no path can lead out of the folder.
const PLAIN_PATH = /^(?:\/\w[\w.-]*)+\.(\w+)$/;

const CONTENT_TYPES = new Map([
  ['html', 'text/html; charset=utf-8'],
  ['css', 'text/css; charset=utf-8'],
  ['webm', 'video/webm'],
]);

/**
 * @param {string} path As the request gave it, without the query.
 * @param {string | undefined} range A browser seeks in a video only where it can ask for a part.
 * @param {import('node:http').ServerResponse} response
 */
export async function sendFile(path, range, response) {
  const file = path === '/' ? '/index.html' : path;
  const type = CONTENT_TYPES.get(PLAIN_PATH.exec(file)?.[1] ?? '');
  const body = type && (await readFile(new URL(`.${file}`, WWW)).catch(() => undefined));
  if (!body) return response.writeHead(404, { 'Content-Type': 'text/plain' }).end('Not found\n');

  const headers = { 'Content-Type': type, 'Cache-Control': 'no-cache', 'Accept-Ranges': 'bytes' };
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(range ?? '') ?? [];
  const part = first && body.subarray(Number(first), last ? Number(last) + 1 : undefined);
  if (!part || !part.length) return response.writeHead(200, headers).end(body);
  const span = `bytes ${first}-${Number(first) + part.length - 1}/${body.length}`;
  return response.writeHead(206, { ...headers, 'Content-Range': span }).end(part);
}
