// Runs other projects' servers on loopback, for the length of a test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from '../../scripts/lib/service.mjs';

const PATIENCE_MS = 120_000;

// The developer's own settings could send a test's data to a real vendor.
for (const name of Object.keys(process.env)) {
  if (/^(OTEL_|ROTEL_|LOOPSCOPE_(TOKEN|LOG))|_proxy$/i.test(name)) delete process.env[name];
}

/** For programs that cannot be asked which port they took. */
export async function freeAddress() {
  return `127.0.0.1:${await freePorts(1)}`;
}

/** `until` waits for `look` to give something, and fails with the program's output if that ends first. */
export function launch(t, program, args, options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (chunk) => (output += chunk));
  let isRunning = true;
  const ended = once(child, 'close').then(() => (isRunning = false));
  t.after(() => (child.kill('SIGKILL'), ended));
  async function until(look) {
    const deadline = Date.now() + PATIENCE_MS;
    let failure;
    for (let isLast = false; !isLast; await sleep(100)) {
      isLast = !isRunning || Date.now() > deadline;
      try {
        const found = await look(output);
        if (found) return found;
      } catch (error) {
        failure = error;
      }
    }
    throw new Error(`waited in vain for ${program}:\n${output.slice(-2000)}`, { cause: failure });
  }
  return { until };
}

/** Asks a Prometheus API for an instant vector. */
export async function ask(address, query, parameters = {}) {
  const body = new URLSearchParams({ query, ...parameters });
  const reply = await (
    await fetch(`http://${address}/api/v1/query`, { method: 'POST', body })
  ).json();
  if (reply.status !== 'success') throw new Error(`${query}: ${reply.error}`);
  return reply.data.result.map(({ metric, value }) => ({
    labels: metric,
    value: Number(value[1]),
  }));
}
