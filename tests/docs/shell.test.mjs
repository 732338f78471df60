// Runs the docs' shell lines, each block in scratch folders of its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCollector } from '../../scripts/lib/command.mjs';
import { startServer } from '../support/server.mjs';
import { localise } from './support/localise.mjs';
import { command, ENV, furnishedFolder } from './support/scratch.mjs';
import { blocksOf } from './support/snippets.mjs';

const TOKEN = 'token-of-the-test';
const PATIENCE_MS = 60_000;
const ENDLESS = /\bloopscope (serve|export(?!.*--(format|since|until))|export.*--listen)/;

const collector = await startCollector({
  command,
  store: join(furnishedFolder(), 'loopscope.db'),
  port: 0,
  token: TOKEN,
});
after(() => collector.stop());

function launch(t, script, cwd) {
  const child = spawn('bash', ['-e', '-o', 'pipefail', '-c', script], {
    cwd,
    env: { ...ENV, LOOPSCOPE_TOKEN: TOKEN },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const job = { output: '', ended: once(child, 'close').then(([status]) => status) };
  job.isRunning = () => child.exitCode === null && !child.signalCode;
  job.signal = (name) => child.kill(name);
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (chunk) => (job.output += chunk));
  t.after(() => job.signal('SIGKILL'));
  return job;
}

/** Waits until a server answers, or an export has pushed. */
async function seeWorking(job, line, hasPushed) {
  const isServer = line.includes('--listen');
  const address = () => /^(?:Dashboard|Metrics): (\S+)\s/m.exec(job.output)?.[1];
  while (!(isServer ? address() : hasPushed())) {
    assert.ok(job.isRunning(), `${line}\n${job.output}`);
    await sleep(20);
  }
  if (!isServer) return;
  const token = /LOOPSCOPE_TOKEN=(\S+)/.exec(line)?.[1] ?? TOKEN;
  const response = await fetch(address(), {
    headers: { authorization: `Bearer ${token}`, connection: 'close' },
  });
  assert.equal(response.status, 200, await response.text());
}

for (const { place, lines } of blocksOf('shell')) {
  const runnable = lines.filter((line) => !line.excuse);
  if (!runnable.length) continue;

  it(place, { timeout: PATIENCE_MS }, async (t) => {
    const receiver = await startServer();
    t.after(() => receiver.close());
    const origins = { collector: new URL(collector.dashboardUrl).origin, receiver: receiver.url };
    // Without this, curl succeeds whatever the status.
    const prelude = ['curl() { command curl --disable --fail --silent --show-error "$@"; }'];
    const folders = [];

    for (const { code, alternative } of runnable) {
      const line = localise(code, origins);
      if (line.startsWith('export ')) {
        prelude.push(line);
        continue;
      }
      const folder = (folders[alternative] ??= furnishedFolder());
      const earlier = receiver.requests.length;
      // `exec`, so that a signal reaches the command and not its shell.
      const job = launch(
        t,
        [...prelude, ENDLESS.test(line) ? `exec env ${line}` : line].join('\n'),
        folder,
      );
      if (ENDLESS.test(line)) {
        await seeWorking(job, line, () => receiver.requests.length > earlier);
        job.signal('SIGINT');
      }
      // A regression is a verdict too.
      const fine = line.includes('loopscope compare') ? [0, 1] : [0];
      assert.ok(fine.includes(await job.ended), `${line}\n${job.output}`);

      for (const { headers } of receiver.requests.slice(earlier)) {
        if (headers['dd-api-key'])
          assert.match(code, /datadoghq/, "Datadog's key went to another receiver");
      }
    }
    if (/WEBHOOK=|--webhook|--endpoint/.test(runnable.map(({ code }) => code).join())) {
      assert.ok(receiver.requests.length > 0, 'nothing was sent');
    }
  });
}
