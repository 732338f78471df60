// @ts-check
// The demo's loopback server: serves the app, and sends its summaries and links on to the
// collector. Until that is up it answers 503, and the probe in the page keeps its summaries.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { bundleDemo } from './bundle.mjs';
import { readSummary } from './receive-summary.mjs';
import { sendFile } from './send-file.mjs';

/** @typedef {{ summariesUrl: string, dashboardUrl: string }} Collector */
/** @typedef {import('node:http').IncomingMessage} Request */
/** @typedef {import('node:http').ServerResponse} Response */

const DASHBOARD = '/dashboard/';

/**
 * @param {Response} response
 * @param {string | undefined} url Nothing while there is no collector.
 */
function sendOn(response, url) {
  if (url) return void response.writeHead(307, { Location: url }).end();
  response
    .writeHead(503, { 'Content-Type': 'text/plain', Refresh: '5' })
    .end('The collector is not up yet: a first start has to compile it. This page tries again.\n');
}

/**
 * Rejects if the port cannot be opened.
 * @param {object} options
 * @param {number} options.port
 * @param {(summary: import('./receive-summary.mjs').Received) => void} options.onSummary Hears of
 *   each summary once, however often it is sent.
 */
export async function serveDemo({ port, onSummary }) {
  let script = await bundleDemo();
  /** @type {Collector | undefined} */
  let collector;
  /** @type {Set<string>} */
  const heard = new Set();

  /** @type {(request: Request, response: Response) => Promise<void>} */
  async function receive(request, response) {
    const summary = await readSummary(request, response);
    if (!summary) return;
    const id = JSON.stringify([summary.session, summary.seq]);
    if (!heard.has(id)) onSummary(summary);
    heard.add(id);
    sendOn(response, collector?.summariesUrl);
  }

  /** @type {(request: Request, response: Response) => Promise<unknown>} */
  async function route(request, response) {
    const { method, url = '/' } = request;
    const [path = '/'] = url.split('?');
    if (method === 'POST' && path === '/v1/summaries') return receive(request, response);
    if (method !== 'GET' && method !== 'HEAD') {
      return response.writeHead(405, { Allow: 'GET, HEAD' }).end();
    }
    if (path.startsWith(DASHBOARD)) {
      return sendOn(response, collector && collector.dashboardUrl + url.slice(DASHBOARD.length));
    }
    if (path !== '/app.js') return sendFile(path, request.headers.range, response);
    const headers = { 'Content-Type': 'text/javascript', 'Cache-Control': 'no-cache' };
    return response.writeHead(200, headers).end(script);
  }

  // A request fails when its sender goes away half-way, and then nobody is left to tell.
  const server = createServer((request, response) =>
    route(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    url: `http://${address.address}:${address.port}/`,
    /**
     * Uploads the source map, and only then lets summaries through.
     * @param {Collector} running
     */
    async connect(running) {
      script = await bundleDemo(running.summariesUrl);
      collector = running;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
