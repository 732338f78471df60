// `npx loopscope`, from the packed tarballs, outside the checkout and with no Rust.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { basename, delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { thisPlatform } from '../../bin/find-command.cjs';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { glibcNeededBy } from '../../scripts/pack/compile.mjs';
import { PLATFORMS } from '../../scripts/pack/platforms.mjs';
import { packCommand, packLoopscope } from '../../scripts/pack/tarballs.mjs';
import { packTarballs, withoutRust } from '../support/tarballs.mjs';
import { emptyProject, install, succeed } from './support/consumer.mjs';

const packed = packTarballs();
const env = withoutRust();
const [PLATFORM, OTHER_PLATFORM] = [
  thisPlatform(),
  Object.keys(PLATFORMS).find((name) => PLATFORMS[name].os !== process.platform),
];
const LAUNCHER = 'node_modules/.bin/loopscope';

const project = emptyProject();
const OFFLINE = ['--offline', '--no-audit', '--no-fund'];
await succeed(project, ['npm', 'install', ...OFFLINE, packed.loopscope, packed.command], env);

const run = (cwd, [program, ...args], options) =>
  spawnSync(program, args, { cwd, env, encoding: 'utf8', ...options });

/** The installed project, less the platform's package. */
function withoutCommand() {
  const folder = emptyProject();
  const filter = (path) => basename(path) !== '@loopscope';
  fs.cpSync(project, folder, { recursive: true, verbatimSymlinks: true, filter });
  return folder;
}

/** A tarball for another platform, whose program is never run. */
function packStandIn(folder) {
  fs.writeFileSync(join(folder, 'stand-in'), 'not a program');
  return packCommand(folder, OTHER_PLATFORM, join(folder, 'stand-in'));
}

async function serve(t, [program, ...args]) {
  const flags = ['--listen', '127.0.0.1:0', '--drain', '0s'];
  const child = spawn(program, [...args, 'serve', ...flags], { cwd: project, env });
  t.after(() => child.kill());
  const log = text(child.stderr);
  for await (const line of createInterface({ input: child.stdout })) {
    const url = /^Collector: (\S+)/.exec(line)?.[1];
    if (!url) continue;
    child.stdout.resume();
    assert.ok((await fetch(new URL('/healthz', url))).ok);
    return { child, log, url };
  }
  assert.fail(await log);
}

test('npx loopscope runs with no cargo on PATH, also after npm ci', async () => {
  assert.equal(run(project, ['cargo', '--version']).error?.code, 'ENOENT');
  await succeed(project, ['npm', 'ci', ...OFFLINE], env);
  await succeed(project, ['npx', 'loopscope', 'simulate', '--sessions', '100'], env);
  const report = await succeed(project, ['npx', 'loopscope', 'report', '--format', 'json'], env);
  assert.equal(JSON.parse(report).groups[0].sessions, 100);
});

test('arguments, standard input, output and the exit code pass through', () => {
  const input = 'latency_ms\n5\n7\n';
  for (const [status, ...args] of [
    [0, 'import', '-', '--store', 'a "b" $c.db'],
    [2, 'report', '--by', 'no such; thing'],
  ]) {
    const [launched, direct] = [join(project, LAUNCHER), buildCommand()].map((program) => {
      const folder = emptyProject();
      const { status, stdout, stderr } = run(folder, [program, ...args], { input });
      return { status, stdout, stderr, files: fs.readdirSync(folder) };
    });
    assert.deepEqual(launched, direct);
    assert.equal(launched.status, status, launched.stderr);
  }
});

for (const [signal, ending] of [
  ['SIGINT', [0, null]],
  ['SIGTERM', [0, null]],
  ['SIGHUP', [null, 'SIGHUP']],
]) {
  test(`${signal} reaches the collector, and the launcher ends as it does`, async (t) => {
    const { child, url } = await serve(t, [LAUNCHER]);
    child.kill(signal);
    assert.deepEqual(await once(child, 'exit'), ending);
    await assert.rejects(fetch(url));
  });
}

test('the collector shuts down when npx is told to end', { timeout: 120_000 }, async (t) => {
  const { child, log } = await serve(t, ['npx', 'loopscope']);
  child.kill('SIGTERM');
  assert.match(await log, /shutting down/);
});

test('from a registry, npm takes only this platform, or none with --omit=optional', async (t) => {
  const shelf = emptyProject();
  fs.cpSync(packed.command, join(shelf, basename(packed.command)));
  const tarballs = [packed.command, packStandIn(shelf), packLoopscope(shelf)];
  const registry = createServer().listen(0, '127.0.0.1');
  t.after(() => registry.close().closeAllConnections());
  await once(registry, 'listening');
  const url = `http://127.0.0.1:${registry.address().port}`;
  const files = new Map();
  for (const tarball of tarballs) {
    const manifest = JSON.parse(
      run(shelf, ['tar', '-xOf', tarball, 'package/package.json']).stdout,
    );
    const bytes = fs.readFileSync(tarball);
    const integrity = `sha512-${createHash('sha512').update(bytes).digest('base64')}`;
    const dist = { tarball: `${url}/${basename(tarball)}`, integrity };
    const { name, version } = manifest;
    const versions = { [version]: { ...manifest, dist } };
    files.set(`/${name}`, JSON.stringify({ name, 'dist-tags': { latest: version }, versions }));
    files.set(`/${basename(tarball)}`, bytes);
  }
  registry.on('request', (request, response) => {
    const body = files.get(decodeURIComponent(request.url));
    response.writeHead(body ? 200 : 404).end(body);
  });
  const settings = [`--registry=${url}`, `--cache=${shelf}/cache`, '--noproxy=127.0.0.1'];

  const folder = emptyProject();
  await install(folder, 'loopscope', '--omit=optional', ...settings);
  const { status, stderr } = run(folder, [LAUNCHER, '--version']);
  assert.equal(status, 2);
  assert.match(stderr, new RegExp(`@loopscope/${PLATFORM}, which is not installed.*--omit=opt`));

  await install(folder, '--include=optional', ...settings);
  assert.deepEqual(fs.readdirSync(join(folder, 'node_modules/@loopscope')), [PLATFORM]);
  assert.match(run(folder, [LAUNCHER, '--version']).stdout, /^loopscope \d/);
});

test('on a platform with no package, it names those that have one and the way out', async () => {
  const folder = emptyProject();
  packStandIn(folder);
  await install(folder, packLoopscope(folder), '--offline', '--omit=optional');
  const { status, stderr } = run(folder, [LAUNCHER, '--version']);
  assert.equal(status, 2);
  assert.match(stderr, new RegExp(`for ${PLATFORM}, only for ${OTHER_PLATFORM}: .*cargo install`));
});

test('with no package, it runs a command that cargo installed, and never itself', () => {
  const folder = withoutCommand();
  const [own, cargoBin] = [join(folder, dirname(LAUNCHER)), emptyProject()];
  const PATH = [own, env.PATH, cargoBin].join(delimiter);
  const version = () => run(folder, ['loopscope', '--version'], { env: { ...env, PATH } });
  assert.match(version().stderr, /is not installed/);
  fs.symlinkSync(buildCommand(), join(cargoBin, 'loopscope'));
  assert.match(version().stdout, /^loopscope \d/);
});

test('packing reads the glibc that a program needs as the linker wrote it', (t) => {
  if (PLATFORMS[PLATFORM].libc !== 'glibc') return t.skip('there is no glibc here');
  const listed = run(project, ['readelf', '--version-info', buildCommand()]).stdout;
  const minors = [...listed.matchAll(/Name: GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor));
  assert.equal(glibcNeededBy(buildCommand()), `2.${Math.max(...minors)}`);
});
