// @ts-check
// The demo's loopback server: routes requests to the files or to the summary receiver.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { receiveSummaries } from './receive-summaries.mjs';
import { sendFile } from './send-file.mjs';

/**
 * @param {{ port: number, onSummary: (summary: import('./receive-summaries.mjs').Received) => void }} options
 * @returns {Promise<{ url: string, close(): Promise<void> }>} Rejects if the port cannot be opened.
 */
export async function serveDemo({ port, onSummary }) {
  /**
   * @param {import('node:http').IncomingMessage} request
   * @param {import('node:http').ServerResponse} response
   */
  async function route(request, response) {
    const [path = '/'] = (request.url ?? '/').split('?');
    if (request.method === 'POST' && path === '/v1/summaries') await receiveSummaries(request, response, onSummary);
    else if (request.method === 'GET' || request.method === 'HEAD') await sendFile(path, response);
    else response.writeHead(405, { Allow: 'GET, HEAD' }).end();
  }

  // A request fails when its sender goes away half-way, and then nobody is left to tell.
  const server = createServer((request, response) => route(request, response).catch(() => response.destroy()));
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
