// `npm start`, run as a user runs it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { startServer } from '../support/server.mjs';

const SCRIPT = fileURLToPath(new URL('../../scripts/start.mjs', import.meta.url));

function start(t, port) {
  const child = spawn(process.execPath, [SCRIPT], { env: { ...process.env, PORT: port } });
  t.after(() => child.kill());
  return child;
}

async function failureOf(child) {
  const [message, [code]] = await Promise.all([text(child.stderr), once(child, 'exit'), text(child.stdout)]);
  assert.equal(code, 1);
  return message;
}

it('prints its address, and then each summary that arrives there', async (t) => {
  const child = start(t, '0');
  child.stderr.resume();
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.startsWith('tv-app 2.4.0')) return;
    const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(line) ?? [];
    const body = JSON.stringify({ v: 1, app: { name: 'tv-app', version: '2.4.0' }, slices: [] });
    if (url) assert.equal((await fetch(`${url}v1/summaries`, { method: 'POST', body })).status, 204);
  }
  assert.fail('it ended without printing the summary');
});

it('says what to do when the port is taken', async (t) => {
  const occupant = await startServer();
  t.after(() => occupant.close());
  const { port } = new URL(occupant.url);
  assert.match(await failureOf(start(t, port)), new RegExp(`Port ${port} is already in use. Set PORT`));
});

it('says what PORT must be', async (t) => {
  assert.match(await failureOf(start(t, 'eighty')), /PORT must be a number/);
});
