// A loopback server for tests: serves pages and the built scripts, and collects summaries.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const ROOT = new URL('../../', import.meta.url);

/**
 * `pages` maps a path to HTML, or to `{ body, headers }`. `reply(request, response, body)` answers POSTs in place of
 * the default 204; only a POST that it answers with 2xx adds to `summaries`.
 */
export async function startServer({ pages = {}, reply } = {}) {
  const summaries = [];
  const requests = [];

  async function receive(request, response) {
    const body = await text(request);
    requests.push({ url: request.url, headers: request.headers, body });
    response.setHeader('Access-Control-Allow-Origin', '*');
    response.setHeader('Access-Control-Expose-Headers', 'Retry-After');
    if (reply) reply(request, response, body);
    else response.writeHead(204).end();
    const acknowledged = response.writableEnded && response.statusCode < 300;
    if (acknowledged && request.url === '/v1/summaries') summaries.push(JSON.parse(body));
  }

  async function serve(request, response) {
    const path = new URL(request.url, 'http://localhost').pathname;
    const page = pages[path];
    if (page !== undefined) {
      const type = path.endsWith('.js') ? 'text/javascript' : 'text/html';
      response.writeHead(200, { 'Content-Type': type, ...page.headers }).end(page.body ?? page);
    } else if (path.startsWith('/dist/')) {
      const script = await readFile(new URL(`.${path}`, ROOT));
      response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(script);
    } else {
      response.writeHead(path === '/favicon.ico' ? 204 : 404).end();
    }
  }

  const server = createServer((request, response) => {
    (request.method === 'POST' ? receive : serve)(request, response).catch(() =>
      response.destroy(),
    );
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    summaries,
    requests,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
