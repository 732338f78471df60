// Runs another project's server on loopback, and ends it with this process at the latest.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const START_LIMIT_MS = 180_000;
/** A server that is still starting can leave a connection open for good (ZOOKEEPER-5051). */
const GREETING_LIMIT_MS = 2000;
/** Below the ports that the system gives to outgoing connections, so that none takes a port while its server is down. */
const PORTS = { first: 20_000, count: 12_000 };
let nextPort = (process.pid * 40) % PORTS.count;

/** @param {number} count */
export async function freePorts(count) {
  /** @type {number[]} */
  const ports = [];
  for (let tried = 0; ports.length < count; tried++) {
    if (tried > PORTS.count) throw new Error('no port is free');
    const port = PORTS.first + (nextPort++ % PORTS.count);
    const server = createServer().listen(port, '127.0.0.1');
    if (await once(server, 'listening').catch(() => false)) ports.push(port);
    await new Promise((resolve) => server.close(resolve));
  }
  return ports;
}

/** @typedef {{ ask: string, answer: string }} Greeting What to send, and a text that shows that the server is ready. */

/**
 * @param {number} port
 * @param {Greeting} [greeting]
 */
async function isReady(port, greeting) {
  const signal = AbortSignal.timeout(GREETING_LIMIT_MS);
  const socket = connect({ port, host: '127.0.0.1', signal });
  try {
    await once(socket, 'connect');
    return (
      !greeting || (socket.write(greeting.ask) && (await text(socket)).includes(greeting.answer))
    );
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

export class Service {
  /** @type {import('node:child_process').ChildProcess | undefined} */
  child;

  /**
   * @param {string[]} command
   * @param {{ folder: string, port: number, env?: NodeJS.ProcessEnv, greeting?: Greeting }} options It runs and logs in
   *   `folder`.
   */
  constructor(command, options) {
    this.command = command;
    this.options = options;
    this.url = `http://127.0.0.1:${options.port}`;
    process.once('exit', () => this.child?.kill('SIGKILL'));
  }

  /** Resolves once it takes connections. It can be started again after `kill`. */
  async start() {
    const { folder, port, env, greeting } = this.options;
    const [program = '', ...args] = this.command;
    const logPath = join(folder, 'output.log');
    const log = openSync(logPath, 'a');
    const child = spawn(program, args, {
      cwd: folder,
      env: { ...process.env, ...env },
      stdio: ['ignore', log, log],
    });
    this.child = child;
    closeSync(log);
    for (
      const end = Date.now() + START_LIMIT_MS;
      !(await isReady(port, greeting));
      await sleep(50)
    ) {
      if (child.exitCode !== null || child.signalCode || Date.now() > end) {
        throw new Error(`${program} did not start:\n${readFileSync(logPath, 'utf8').slice(-3000)}`);
      }
    }
    return this;
  }

  /** As a crash would. */
  async kill() {
    if (this.child?.kill('SIGKILL')) await once(this.child, 'exit');
  }
}
