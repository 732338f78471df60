// The loopback server: hands out an empty page and the libraries, and notes what each page sends.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** @typedef {{ bytes: number, body: string }} Upload `bytes` leaves out the headers */
/** @typedef {Awaited<ReturnType<typeof startServer>>} Server */

export async function startServer() {
  /** @type {string[]} */
  const scripts = [];
  /** @type {Upload[][]} */
  const inboxes = [];

  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1');
    const [, kind, index] = pathname.split('/');
    // A page may be closed in the middle of a request.
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    if (kind === 'script') {
      response
        .writeHead(200, { 'Content-Type': 'text/javascript; charset=utf-8' })
        .end(scripts[Number(index)]);
    } else if (kind === 'inbox') {
      inboxes[Number(index)].push({ bytes: search.length + body.length, body: body.toString() });
      response.writeHead(204).end();
    } else {
      response
        .writeHead(200, { 'Content-Type': 'text/html' })
        .end('<!doctype html><link rel="icon" href="data:,">');
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  const url = `http://127.0.0.1:${port}`;

  return {
    url,
    /** @param {string} code */
    publish: (code) => `${url}/script/${scripts.push(code) - 1}`,
    openInbox() {
      /** @type {Upload[]} */
      const uploads = [];
      return { url: `${url}/inbox/${inboxes.push(uploads) - 1}`, uploads };
    },
    close: () => server.close().closeAllConnections(),
  };
}
