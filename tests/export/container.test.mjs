// Checks the container files as far as that goes without an engine. Compose itself resolves
// them, and the collector then runs as they say, with only addresses and paths changed.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { ClickHouse } from '../../scripts/lib/clickhouse.mjs';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { condaPackage } from '../../scripts/lib/packages.mjs';
import { ROOT } from '../../scripts/lib/run.mjs';
import { RUST, rustEnvironment } from '../../scripts/lib/toolchain.mjs';
import { summaryOf } from '../fleet/support.mjs';
import { freeAddress, launch } from './programs.mjs';

const DOCKERFILE = readFileSync(join(ROOT, 'deploy/Dockerfile'), 'utf8');
const SECRETS = { LOOPSCOPE_TOKEN: 'made-up-token', CLICKHOUSE_PASSWORD: 'made-up-password' };
const compose = join(condaPackage('docker-compose', '5.5.1'), 'bin/docker-compose');

const scratch = mkdtempSync(join(tmpdir(), 'loopscope-container-'));
after(() => rmSync(scratch, { recursive: true, force: true }));

/** The arguments of each such instruction of the Dockerfile. */
const instructions = (name) => DOCKERFILE.match(new RegExp(`(?<=^${name} ).*`, 'gm'));

function configure(files, env) {
  const args = [...files.flatMap((file) => ['-f', `deploy/${file}`]), 'config', '--format', 'json'];
  return spawnSync(compose, args, { cwd: ROOT, env: { HOME: scratch, ...env }, encoding: 'utf8' });
}

function servicesOf(...files) {
  const { stdout, stderr } = configure(files, SECRETS);
  assert.equal(stderr, '');
  return JSON.parse(stdout).services;
}

/** Runs the image's entry point for a service, and posts a summary. Resolves to its `report`. */
async function collect(t, { command, environment }, otherPlaces = {}) {
  const [address, data] = [await freeAddress(), mkdtempSync(join(scratch, 'data-'))];
  const places = { '0.0.0.0:8787': address, '127.0.0.1:8787': address, '/data': data };
  const here = (text) =>
    Object.entries({ ...places, ...otherPlaces }).reduce((all, pair) => all.replace(...pair), text);
  const settings = [
    ...instructions('ENV').map((pair) => pair.split('=')),
    ...Object.entries(environment),
  ];
  const env = Object.fromEntries(settings.map(([name, value]) => [name, here(value)]));
  const args = (command ?? JSON.parse(instructions('CMD'))).map(here);
  assert.ok(args.includes(address), 'it listens on loopback here');
  const collector = launch(t, buildCommand(), args, { cwd: data, env });

  const [check, ...checkArgs] = JSON.parse(instructions('HEALTHCHECK CMD')).map(here);
  await collector.until(() => spawnSync(check, checkArgs).status === 0);
  const body = JSON.stringify(summaryOf({}));
  await collector.until(
    async () => (await fetch(`http://${address}/v1/summaries`, { method: 'POST', body })).ok,
  );
  const read = async (headers) => (await fetch(`http://${address}/`, { headers })).status;
  assert.equal(await read({}), 401);
  assert.equal(await read({ Authorization: `Bearer ${SECRETS.LOOPSCOPE_TOKEN}` }), 200);
  // As `docker compose exec collector loopscope report` would.
  const report = execFileSync(buildCommand(), ['report', '--format', 'json'], { env });
  return JSON.parse(report).groups;
}

it('builds with the pinned Rust, from a context that holds the whole workspace', () => {
  assert.ok(instructions('FROM')[0].includes(`/rust:${RUST.replace(/\.\d+$/, '')}-`));
  const context = join(scratch, 'context');
  for (const path of readFileSync(join(ROOT, '.dockerignore'), 'utf8').match(/(?<=^!).*/gm))
    cpSync(join(ROOT, path), join(context, path), { recursive: true });
  const args = ['metadata', '--no-deps', '--format-version=1', '--offline'];
  const { packages } = JSON.parse(
    execFileSync('cargo', args, { cwd: context, env: rustEnvironment() }),
  );
  assert.ok(packages.some(({ name }) => name === 'loopscope'));
});

it("collects with the image's own command", async (t) => {
  const [{ sessions }] = await collect(t, { environment: SECRETS });
  assert.equal(sessions, 1);
});

it('collects into a volume as compose.yaml says, and publishes only on loopback', async (t) => {
  const { collector } = servicesOf('compose.yaml');
  assert.deepEqual(
    collector.ports.map(({ host_ip, target }) => [host_ip, String(target)]),
    [['127.0.0.1', ...instructions('EXPOSE')]],
  );
  assert.deepEqual(
    collector.volumes.map(({ target }) => target),
    instructions('VOLUME'),
  );
  const [{ sessions }] = await collect(t, collector);
  assert.equal(sessions, 1);
});

it('collects into ClickHouse with compose.clickhouse.yaml', async (t) => {
  const { collector, clickhouse } = servicesOf('compose.yaml', 'compose.clickhouse.yaml');
  assert.equal(clickhouse.ports, undefined);
  const { CLICKHOUSE_USER: user, CLICKHOUSE_PASSWORD: password } = clickhouse.environment;
  const server = await ClickHouse.configure(join(scratch, 'clickhouse'), {
    users: `<${user}><password>${password}</password><networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile><quota>default</quota></${user}>`,
  });
  await server.start();
  t.after(() => server.kill());
  assert.match(collector.environment.LOOPSCOPE_STORE, /^http:\/\/clickhouse:8123\//);
  const [{ sessions }] = await collect(t, collector, { 'http://clickhouse:8123': server.url });
  assert.equal(sessions, 1);
  assert.match(await server.query('SHOW DATABASES'), /^loopscope$/m);
});

it('refuses to start without its passwords, and names them', () => {
  for (const name of Object.keys(SECRETS)) {
    const files = ['compose.yaml', 'compose.clickhouse.yaml'];
    const { status, stderr } = configure(files, { ...SECRETS, [name]: '' });
    assert.notEqual(status, 0);
    assert.match(stderr, new RegExp(`${name} is missing a value: set it`));
  }
});
