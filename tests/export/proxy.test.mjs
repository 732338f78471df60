// Runs the nginx configuration of docs/deployment.md, with only its addresses and paths changed.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { it } from 'node:test';
import { promisify } from 'node:util';
import { buildCommand, startCollector } from '../../scripts/lib/command.mjs';
import { debianPackage } from '../../scripts/lib/packages.mjs';
import { ROOT } from '../../scripts/lib/run.mjs';
import { startFleet, summaryOf } from '../fleet/support.mjs';
import { freeAddress, launch } from './programs.mjs';

const command = buildCommand();

/** Starts nginx with TLS in front of two addresses. */
async function startProxy(t, folder, upstreams) {
  const [address, certificate] = [await freeAddress(), join(folder, 'fullchain.pem')];
  const making =
    'req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test';
  const extensions = '-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE';
  execFileSync('openssl', `${making} ${extensions}`.split(' '), { cwd: folder, stdio: 'ignore' });
  const site = /```nginx\n(.*?)```/s
    .exec(readFileSync(join(ROOT, 'docs/deployment.md'), 'utf8'))[1]
    .replace(/127\.0\.0\.1:878([78])/g, (_, digit) => upstreams[digit - 7])
    .replaceAll('/etc/ssl/loopscope', folder)
    .replace(/listen 443/g, `listen ${address}`);
  assert.deepEqual(site.match(/listen [^\s;]+/g), [`listen ${address}`]);
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  const config = `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${scratch.join(' ')} ${site} }`;
  writeFileSync(join(folder, 'nginx.conf'), config);
  const program = join(debianPackage('nginx'), 'usr/sbin/nginx');
  const nginx = launch(t, program, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr']);
  async function send(path, body, headers) {
    const options = {
      method: body ? 'POST' : 'GET',
      headers,
      ca: readFileSync(certificate),
      agent: false,
    };
    const [response] = await once(
      request(`https://${address}${path}`, options).end(body),
      'response',
    );
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  await nginx.until(() => send('/healthz'));
  return { url: `https://${address}`, certificate, send };
}

it('collects through the proxy while a collector is down, and lets only the token read', async (t) => {
  const fleet = await startFleet({ token: 'secret' });
  const second = await startCollector({
    command,
    store: join(fleet.folder, 'fleet.db'),
    port: 0,
    token: 'secret',
  });
  const upstreams = [fleet.url, second.dashboardUrl].map((url) => new URL(url).host);
  t.after(() => second.stop().then(fleet.close));
  const { send } = await startProxy(t, fleet.folder, upstreams);
  for (let posts = 0; posts < 12; posts++) {
    if (posts === 6) await second.stop();
    const { status, headers } = await send('/v1/summaries', JSON.stringify(summaryOf({})), {
      Origin: 'null',
    });
    assert.deepEqual([status, headers['access-control-allow-origin']], [200, '*']);
  }
  const token = { Authorization: 'Bearer secret' };
  assert.equal(JSON.parse((await send('/v1/report', '', token)).body).groups[0].sessions, 12);
  assert.deepEqual(
    [(await send('/')).status, (await send('/metrics', '', token)).status],
    [401, 404],
  );
  // A page can read the proxy's own refusals too.
  const { status, headers } = await send('/v1/summaries', ' ', { 'Content-Length': 2_000_000 });
  assert.deepEqual([status, headers['access-control-allow-origin']], [413, '*']);
});

it('exports over TLS to a receiver whose certificate it was given', async (t) => {
  const fleet = await startFleet();
  t.after(fleet.close);
  await fleet.post({ ...summaryOf({}), start: Date.now() - 3_600_000 });
  const paths = [];
  const receiver = createServer(
    (incoming, reply) => paths.push(incoming.url) && reply.end(),
  ).listen(0, '127.0.0.1');
  t.after(() => receiver.close());
  await once(receiver, 'listening');
  const { url, certificate } = await startProxy(
    t,
    fleet.folder,
    Array(2).fill(`127.0.0.1:${receiver.address().port}`),
  );
  const args = [
    'export',
    '--endpoint',
    url,
    '--temporality',
    'delta',
    '--store',
    join(fleet.folder, 'fleet.db'),
  ];
  const env = { ...process.env, OTEL_EXPORTER_OTLP_CERTIFICATE: certificate };
  await launch(t, command, [...args, '--since', '2h']).until((log) => log.includes('TLS failed'));
  assert.deepEqual(paths, []);
  await promisify(execFile)(command, [...args, '--since', '2h'], { env });
  assert.deepEqual(paths, ['/v1/metrics']);
});
