// Runs one build of the `loopscope` command, the release's or today's, and the servers it talks to.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** The user's own store, webhook or receiver must not take part. */
const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(LOOPSCOPE|OTEL|CLICKHOUSE)_/.test(name)),
);

export class Command {
  constructor(path) {
    this.path = path;
  }

  /** Resolves to `{ code, stdout, stderr }`, whatever the exit code. */
  attempt(args) {
    return new Promise((resolve) => {
      execFile(this.path, args, { env: ENV, maxBuffer: 1e8 }, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
    });
  }

  /** What it prints. It must succeed. */
  async run(args) {
    const { code, stdout, stderr } = await this.attempt(args);
    assert.equal(code, 0, `${args.join(' ')}: ${stderr}`);
    return stdout;
  }

  async json(args) {
    return JSON.parse(await this.run([...args, '--format', 'json']));
  }

  /** Runs a subcommand that listens, for as long as `use(origin, child)` takes. */
  async whileListening(args, use) {
    const child = spawn(this.path, [...args, '--listen', '127.0.0.1:0'], { env: ENV });
    const [complaint, ended] = [text(child.stderr), once(child, 'close')];
    try {
      for await (const line of createInterface({ input: child.stdout })) {
        const origin = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
        if (origin) return await use(origin, child);
      }
      assert.fail(await complaint);
    } finally {
      child.kill('SIGKILL');
      await ended;
    }
  }
}

const PORT_WAIT_MS = 60_000;

/**
 * Runs a server for as long as `use(origin, bodies)` takes. It answers every post with `status`.
 * If another run of the suite has `port`, it waits its turn.
 */
export async function whileReceiving({ port = 0, status = 200 }, use) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await text(request));
    response.writeHead(status).end();
  });
  const giveUpAt = Date.now() + PORT_WAIT_MS;
  while (!server.listening) {
    await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
      if (error.code !== 'EADDRINUSE' || Date.now() > giveUpAt) throw error;
      return sleep(200);
    });
  }
  try {
    return await use(`http://127.0.0.1:${server.address().port}`, bodies);
  } finally {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  }
}
