// `npm start`, run as a user runs it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { after, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { ROOT } from '../../scripts/lib/run.mjs';
import { startServer } from '../support/server.mjs';

const SCRIPT = fileURLToPath(new URL('../../scripts/start.mjs', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'loopscope-start-'));
after(() => rmSync(folder, { recursive: true, force: true }));

function start(t, settings, [program, ...args] = [process.execPath, SCRIPT]) {
  const env = {
    ...process.env,
    PORT: '0',
    COLLECTOR_PORT: '0',
    DEMO_STORE: join(folder, 'demo.db'),
    ...settings,
  };
  const child = spawn(program, args, { env, cwd: ROOT });
  t.after(() => child.kill());
  return child;
}

async function servingDemo(t, settings, command) {
  const child = start(t, settings, command);
  child.stderr.resume();
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function restOfLine(beginning) {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      if (line.value.startsWith(beginning)) return line.value.slice(beginning.length);
    }
    assert.fail(`it ended without printing "${beginning}"`);
  }
  return { child, restOfLine, demo: await restOfLine('The demo is at ') };
}

async function running(t, command) {
  const started = await servingDemo(t, {}, command);
  return { ...started, dashboard: await started.restOfLine('The dashboard is at ') };
}

async function failureOf(child) {
  const [message, [code]] = await Promise.all([
    text(child.stderr),
    once(child, 'exit'),
    text(child.stdout),
  ]);
  assert.equal(code, 1);
  return message;
}

it('prints both addresses, and then each summary that the demo sends', async (t) => {
  const { demo, dashboard, restOfLine } = await running(t);
  assert.match(await (await fetch(dashboard)).text(), /No summaries yet/);
  const body = JSON.stringify({ v: 1, app: { name: 'tv-app', version: '2.4.0' }, slices: [] });
  const response = await fetch(`${demo}v1/summaries`, { method: 'POST', body });
  assert.equal(response.url, `${dashboard}v1/summaries`);
  await restOfLine('tv-app 2.4.0');
});

it('serves the demo while the command is still being compiled', { timeout: 900_000 }, async (t) => {
  // Cargo runs the compiler through this script, which waits until the test lets it go on.
  const [wrapper, waiting, go] = ['wrapper', 'waiting', 'go'].map((name) => join(folder, name));
  const wait = `touch '${waiting}'; until [ -e '${go}' ] || [ ! -e "$0" ]; do sleep 0.1; done`;
  writeFileSync(wrapper, `#!/bin/sh\n${wait}\nexec "$@"\n`, { mode: 0o755 });
  const settings = { RUSTC_WRAPPER: wrapper, LOOPSCOPE_COMMAND: '' };
  const { demo, restOfLine } = await servingDemo(t, settings);
  while (!existsSync(waiting)) await sleep(50);
  assert.equal((await fetch(demo)).status, 200);
  assert.equal((await fetch(`${demo}dashboard/`)).status, 503);

  writeFileSync(go, '');
  const dashboard = await restOfLine('The dashboard is at ');
  assert.equal((await fetch(`${demo}dashboard/`)).url, dashboard);
});

for (const [when, signal, command] of [
  ['on Ctrl-C', 'SIGINT'],
  ['when npm is told to end', 'SIGTERM', ['npm', 'start']],
]) {
  it(`takes the collector with it ${when}`, async (t) => {
    const { child, dashboard } = await running(t, command);
    child.kill(signal);
    await once(child, 'exit');
    for (
      const deadline = Date.now() + 30_000;
      await fetch(dashboard).catch(() => false);
      await sleep(50)
    ) {
      assert.ok(Date.now() < deadline, 'the collector still answers');
    }
  });
}

for (const variable of ['PORT', 'COLLECTOR_PORT']) {
  it(`says what to do when ${variable} is taken`, async (t) => {
    const occupant = await startServer();
    t.after(() => occupant.close());
    const { port } = new URL(occupant.url);
    const message = await failureOf(start(t, { [variable]: port }));
    assert.match(message, new RegExp(`Port ${port} is already in use. Set ${variable} `));
  });

  it(`says what ${variable} must be`, async (t) => {
    assert.match(
      await failureOf(start(t, { [variable]: 'eighty' })),
      new RegExp(` ${variable} must be a number`),
    );
  });
}
