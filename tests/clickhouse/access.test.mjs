// Reaching a store: URLs, credentials and TLS.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { createServer } from 'node:tls';
import { attempt, run } from './support/command.mjs';
import { startSingle } from './support/servers.mjs';

const PASSWORD = 'sésame: 1/2';
const user = (name, profile) =>
  `<${name}><password>${PASSWORD}</password><networks><ip>127.0.0.1</ip></networks>
   <profile>${profile}</profile><quota>default</quota></${name}>`;
const as = (name, password = PASSWORD) => ({
  CLICKHOUSE_USER: name,
  CLICKHOUSE_PASSWORD: password,
});

async function refuses(args, env, reason) {
  const { code, stdout, stderr } = await attempt(args, env);
  assert.equal(code, 2);
  assert.match(stderr, reason);
  assert.doesNotMatch(stdout + stderr, /same|hunter2/);
}

test('reaching a store', async (t) => {
  const server = await startSingle(t, {
    users: user('writer', 'default') + user('reader', 'reader'),
  });
  const { host, port } = new URL(server.url);
  const store = ['--store', `${server.url}/tv`];
  await run(['simulate', '--sessions', '100', ...store], as('writer'));
  const expected = await run(['report', ...store], as('writer'));

  await t.test('a read-only user can read and cannot write', async () => {
    assert.equal(await run(['report', ...store], as('reader')), expected);
    await refuses(
      ['simulate', '--seed', '2', '--sessions', '1', ...store],
      as('reader'),
      /readonly/,
    );
  });

  await t.test(
    'wrong credentials are named and never shown, and stop a collector from starting',
    async () => {
      for (const env of [as('writer', 'hunter2'), as('nobody'), as('writer', '')]) {
        await refuses(['report', ...store], env, /check CLICKHOUSE_USER and CLICKHOUSE_PASSWORD/);
      }
      await refuses(
        ['serve', '--listen', '127.0.0.1:0', ...store],
        as('writer', 'hunter2'),
        /CLICKHOUSE_PASSWORD/,
      );
    },
  );

  await t.test('credentials in the URL are refused and not repeated', async () => {
    for (const url of [
      `http://writer:hunter2@${host}/tv`,
      `http://u:hunter2/#@${host}`,
      `${server.url}?password=hunter2`,
    ]) {
      await refuses(['report', '--store', url], {}, /must not hold credentials/);
    }
    assert.doesNotMatch(
      await run(['report', '--help'], { LOOPSCOPE_STORE: `http://u:hunter2@${host}` }),
      /hunter2/,
    );
  });

  await t.test('each spelling of the URL finds the same store', async () => {
    for (const url of [
      `clickhouse://${host}/tv`,
      `HTTP://${host}/tv/`,
      `${server.url}/?database=tv`,
    ]) {
      assert.equal(await run(['report'], { LOOPSCOPE_STORE: url }), expected);
    }
  });

  await t.test('a wrong URL is explained, and makes no database', async () => {
    await refuses(
      ['report', '--store', `${server.url}/typo`],
      {},
      /there is no store at http:.*\/typo/,
    );
    await refuses(
      ['report', '--store', `postgres://${host}/tv`],
      {},
      /a file's path or a ClickHouse URL/,
    );
    await refuses(['simulate', '--store', `${host}/tv`], {}, /start it with http:/);
    await refuses(['simulate', '--store', `${server.url}/a;b`], {}, /letters, digits/);
    await refuses(['report', '--store', `http://127.0.0.1:${server.nativePort}`], {}, /HTTP/);
    assert.deepEqual((await server.query('SHOW DATABASES')).split('\n').sort(), [
      'default',
      'system',
      'tv',
    ]);
  });

  await t.test("another program's table is not taken for the store's", async () => {
    await server.query('CREATE DATABASE other');
    await server.query(
      'CREATE TABLE other.labels (name String, day Int32) ENGINE = MergeTree ORDER BY name',
    );
    await refuses(
      ['serve', '--listen', '127.0.0.1:0', '--store', `${server.url}/other`],
      {},
      /table labels/,
    );
    assert.equal(await server.query('SHOW TABLES FROM other'), 'labels');
  });

  await t.test('a store of a later version is refused', async () => {
    await server.query('CREATE DATABASE later');
    await server.query("CREATE VIEW later.loopscope_store AS SELECT 2 AS version, '' AS cluster");
    await refuses(
      ['simulate', '--sessions', '1', '--store', `${server.url}/later`],
      {},
      /schema version 2/,
    );
  });

  await t.test('TLS is verified, against a private authority if one is named', async (t) => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(server.root, name));
    const names = [
      '-subj',
      '/CN=test',
      '-addext',
      'subjectAltName=IP:127.0.0.1',
      '-addext',
      'basicConstraints=CA:FALSE',
    ];
    const kind = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes'];
    execFileSync('openssl', [...kind, '-keyout', key, '-out', cert, ...names], { stdio: 'ignore' });
    const proxy = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (outer) => {
      const inner = connect(Number(port), '127.0.0.1');
      outer.pipe(inner).pipe(outer);
      for (const socket of [inner, outer])
        socket.on('error', () => [inner, outer].forEach((end) => end.destroy()));
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    t.after(() => proxy.close());
    const args = ['report', '--store', `https://127.0.0.1:${proxy.address().port}/tv`];
    await refuses(args, as('reader'), /TLS .* failed.*CLICKHOUSE_CA_FILE/);
    assert.equal(await run(args, { ...as('reader'), CLICKHOUSE_CA_FILE: cert }), expected);
  });
});
