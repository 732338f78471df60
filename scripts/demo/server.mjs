// @ts-check
// The demo's loopback server: serves its files, tells it where the collector is, and hears what it sends.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { receiveSummary } from './receive-summary.mjs';
import { sendFile } from './send-file.mjs';

/**
 * @param {object} options
 * @param {number} options.port
 * @param {string} [options.collectorUrl] Where the page posts its summaries.
 * @param {(summary: import('./receive-summary.mjs').Received) => void} options.onSummary Gets a copy of each.
 * @returns {Promise<{ url: string, close(): Promise<void> }>} Rejects if the port cannot be opened.
 */
export async function serveDemo({ port, collectorUrl, onSummary }) {
  const settings = `var COLLECTOR_URL = ${JSON.stringify(collectorUrl ?? null)};\n`;

  /**
   * @param {import('node:http').IncomingMessage} request
   * @param {import('node:http').ServerResponse} response
   */
  async function route(request, response) {
    const [path = '/'] = (request.url ?? '/').split('?');
    if (request.method === 'POST' && path === '/terminal')
      await receiveSummary(request, response, onSummary);
    else if (path === '/settings.js')
      response
        .writeHead(200, { 'Content-Type': 'text/javascript', 'Cache-Control': 'no-store' })
        .end(settings);
    else if (request.method === 'GET' || request.method === 'HEAD') await sendFile(path, response);
    else response.writeHead(405, { Allow: 'GET, HEAD' }).end();
  }

  // A request fails when its sender goes away half-way, and then nobody is left to tell.
  const server = createServer((request, response) =>
    route(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    url: `http://${address.address}:${address.port}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
