// Runs a page from pages/ in an engine, and gathers what the page logged and what it sent.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { startServer } from '../support/server.mjs';
import { show } from './kit/index.mjs';

const PAGES = new URL('pages/', import.meta.url);
const FACT = 'FACT ';

/** `facts` is what the page passed to `harness.note`, by name. */
function readConsole(lines) {
  const facts = lines
    .filter((line) => line.startsWith(FACT))
    .map((line) => JSON.parse(line.slice(FACT.length)));
  return {
    facts: Object.fromEntries(facts),
    errors: lines.filter((line) => line.startsWith('ERROR ')),
  };
}

/** Delivery is at least once: nobody acknowledges the beacon sent on hide, so its summary comes again. */
function withoutRepeats(summaries) {
  const firsts = new Map();
  for (const summary of summaries) {
    const id = `${summary.session}:${summary.seq}`;
    if (firsts.has(id))
      assert.deepEqual({ ...summary, sent: 0 }, { ...firsts.get(id), sent: 0 }, 'a repeat differs');
    else firsts.set(id, summary);
  }
  return [...firsts.values()];
}

export async function visitFile(engine, page) {
  return readConsole(await show(engine, new URL(page, PAGES).href));
}

export async function visitOverHttp(engine, page) {
  const path = `/${page}`;
  return visitPages(engine, path, { [path]: await readFile(new URL(page, PAGES), 'utf8') });
}

/**
 * Serves `pages` and the harness, and opens `path`. Adds the `summaries` that reached the server,
 * and `arrivals`: when each request came, in epoch milliseconds.
 */
export async function visitPages(engine, path, pages) {
  const harness = await readFile(new URL('harness.js', PAGES), 'utf8');
  const arrivals = [];
  const server = await startServer({
    pages: { ...pages, '/harness.js': harness },
    reply(request, response) {
      arrivals.push(Date.now());
      response.writeHead(204).end();
    },
  });
  try {
    const lines = await show(engine, server.url + path);
    return { ...readConsole(lines), summaries: withoutRepeats(server.summaries), arrivals };
  } finally {
    await server.close();
  }
}
