// The `loopscope` command, run without blocking the test's own servers and clients.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { buildCommand, startCollector } from '../../../scripts/lib/command.mjs';

const command = buildCommand();

export function attempt(args, env) {
  return new Promise((resolve) => {
    execFile(
      command,
      args,
      { env: { ...process.env, ...env }, maxBuffer: 1e8 },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** What the command prints. It must succeed. */
export async function run(args, env) {
  const { code, stdout, stderr } = await attempt(args, env);
  assert.equal(code, 0, `${args.join(' ')}: ${stderr}`);
  return stdout;
}

export async function serve(t, store, options) {
  const collector = await startCollector({ command, store, port: 0, ...options });
  t.after(collector.stop);
  return collector;
}

/** Runs `loopscope schema` on each server, as the manual says. */
export async function makeTables(servers, ...args) {
  const statements = (await run(['schema', '--cluster', 'fleet', '--no-fsync', ...args])).split(
    ';\n',
  );
  for (const server of servers)
    for (const sql of statements.filter(Boolean)) await server.query(sql);
}
