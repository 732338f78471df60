// Nothing that was acknowledged is lost, and nothing is doubled, whatever dies.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from '../../scripts/lib/service.mjs';
import { summaryOf } from '../fleet/support.mjs';
import { makeTables, run, serve } from './support/command.mjs';
import { startCluster, startSingle } from './support/servers.mjs';

const DEVICES = 48;
const SLICES = ['home', 'player'].map((screen) => ({ context: { screen }, lagMs: [5] }));
const post = (url, summary) => fetch(url, { method: 'POST', body: JSON.stringify(summary) });

async function until(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 6000, `it never held that ${holds}`);
    await sleep(20);
  }
}

/**
 * Devices that send each summary to both collectors at once. Half of them retry until one
 * acknowledges it.
 */
function startLoad(urls) {
  const template = summaryOf({ slices: SLICES });
  const load = { acknowledged: new Set(), statuses: new Set(), failures: 0, isOver: false };
  const send = async (url, summary) => {
    const response = await post(url, { ...summary, sent: summary.start + 5000 }).catch(
      () => undefined,
    );
    await response?.arrayBuffer().catch(() => {});
    if (response) load.statuses.add(response.status);
    if (!response?.ok) load.failures++;
    return response?.ok;
  };
  const device = async (number) => {
    for (let count = 0; !load.isOver && count < 20_000; count++) {
      const summary = { ...template, session: `${number}-${count}` };
      for (let tries = number % 2 ? 1 : 2000; tries > 0 && !load.isOver; tries--) {
        if ((await Promise.all(urls.map((url) => send(url, summary)))).includes(true)) {
          load.acknowledged.add(summary.session);
          break;
        }
        await sleep(30);
      }
    }
  };
  const ended = Promise.all(Array.from({ length: DEVICES }, (_, number) => device(number)));
  return Object.assign(load, { ended });
}

async function survives(t, store, victim) {
  const ports = await freePorts(2);
  const collectors = await Promise.all(ports.map((port) => serve(t, store, { port })));
  const load = startLoad(collectors.map((collector) => collector.summariesUrl));
  t.after(() => void (load.isOver = true));
  const more = async () => {
    const wanted = load.acknowledged.size + 100;
    await until(() => load.acknowledged.size >= wanted);
  };
  for (let round = 0; round < 3; round++) {
    await more();
    await collectors[round % 2].stop();
    await more();
    collectors[round % 2] = await serve(t, store, { port: ports[round % 2] });
    await more();
    await victim.kill();
    const { failures } = load;
    await until(() => load.failures > failures + 4 * DEVICES);
    await victim.start();
  }
  await more();
  load.isOver = true;
  await load.ended;

  const { groups } = JSON.parse(
    await run(['report', '--by', 'session', '--format', 'json', '--store', store]),
  );
  const stored = new Set(groups.map((group) => group.key.session));
  const lost = [...load.acknowledged].filter((session) => !stored.has(session));
  const wrong = groups.filter((group) => group.count !== SLICES.length);
  assert.deepEqual(
    { lost, wrong, statuses: [...load.statuses].sort() },
    { lost: [], wrong: [], statuses: [200, 503] },
  );
  t.diagnostic(
    `${load.acknowledged.size} acknowledged, ${stored.size} stored, ${load.failures} requests failed`,
  );
}

test('kill -9 of a collector or of ClickHouse under load', async (t) => {
  const server = await startSingle(t);
  await survives(t, server.url, server);
});

test('kill -9 of a collector or of one shard under load', async (t) => {
  const servers = (await startCluster(t, 1)).flat();
  await makeTables(servers);
  await survives(t, servers[0].url, servers[1]);
});

test('a collector that starts before ClickHouse says to retry, and then recovers by itself', async (t) => {
  const server = await startSingle(t);
  await server.kill();
  const { summariesUrl, dashboardUrl } = await serve(t, server.url);
  const summary = summaryOf({ slices: SLICES });
  const statuses = () =>
    Promise.all(
      ['/healthz', '/readyz', '/v1/report'].map(
        async (at) => (await fetch(new URL(at, dashboardUrl))).status,
      ),
    );
  const refusal = await post(summariesUrl, summary);
  assert.deepEqual([refusal.status, refusal.headers.has('retry-after')], [503, true]);
  assert.deepEqual(await statuses(), [200, 503, 503]);

  await server.start();
  assert.deepEqual(await (await post(summariesUrl, summary)).json(), { stored: 1, repeats: 0 });
  await until(async () => (await statuses()).every((status) => status === 200));

  await server.query('DROP DATABASE loopscope');
  await until(async () => (await post(summariesUrl, summary)).ok);
  assert.match(await run(['report', '--by', 'screen', '--store', server.url]), /player/);
});

test('posts that arrive together share their inserts', async (t) => {
  const server = await startSingle(t);
  const { summariesUrl } = await serve(t, server.url);
  const template = summaryOf({ slices: SLICES });
  const posts = Array.from({ length: 300 }, (_, number) =>
    post(summariesUrl, { ...template, session: `${number}` }),
  );
  for (const response of await Promise.all(posts)) assert.equal(response.status, 200);
  const inserts = Number(
    await server.query("SELECT value FROM system.events WHERE event = 'InsertQuery'"),
  );
  assert.ok(inserts >= 3 && inserts < posts.length / 2, `${inserts} inserts`);
});

test('slices that a dying collector left without a receipt count once after the retry', async (t) => {
  const server = await startSingle(t);
  const { summariesUrl } = await serve(t, server.url);
  const summary = summaryOf({ slices: SLICES });
  await post(summariesUrl, summary);
  await server.query('SYSTEM STOP MERGES');
  await server.query('TRUNCATE TABLE loopscope.receipts');
  await post(summariesUrl, summary);
  assert.equal(await server.query('SELECT count() FROM loopscope.slices'), '4');
  assert.equal(
    JSON.parse(await run(['report', '--format', 'json', '--store', server.url])).groups[0].count,
    2,
  );
});
