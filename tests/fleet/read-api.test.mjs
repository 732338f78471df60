// The read API, and its OpenAPI document against the running server.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, it } from 'node:test';
import Ajv from 'ajv';
import { ROOT } from '../../scripts/lib/run.mjs';
import { startFleet, summaryOf } from './support.mjs';

const headers = { Authorization: 'Bearer secret' };
const BUDGET = ['--budget', 'p90 on grid under 20 ms'];
const fleet = await startFleet({ token: 'secret', args: BUDGET });
after(() => fleet.close());
fleet.run('simulate', '--sessions', '6000', '--days', '14', '--until', '2026-03-15');

const send = (path, options) => fetch(new URL(path, fleet.url), options);
const document = await (await send('/v1/openapi.json', { headers })).json();
const follow = (node) =>
  node.$ref
    ?.split('/')
    .slice(1)
    .reduce((parent, key) => parent[key], document) ?? node;
// The document lets replies gain fields. Here they may not, so that a new field cannot go undocumented.
const close = (_, node) =>
  node?.type === 'object' && node.properties ? { ...node, additionalProperties: false } : node;
const components = JSON.parse(JSON.stringify(document.components), close);
const ajv = new Ajv({ strict: false });

/** The reply's body, which must have `status` and fit what the document says of that status at `route`. */
async function call(route, path, status = 200, options = { headers }) {
  const response = await send(path, options);
  const body = await response.json();
  assert.equal(response.status, status, `${path}: ${body.error}`);
  const { content } = follow(document.paths[route][options.method ?? 'get'].responses[status]);
  const { schema } = content[response.headers.get('content-type')];
  assert.ok(
    ajv.validate({ allOf: [schema], components }, body),
    `${path}: ${JSON.stringify(ajv.errors)}`,
  );
  return body;
}
const ofApp = (app, query = '', status) =>
  call('/v1/apps/{app}/metrics', `/v1/apps/${app}/metrics?${query}`, status);
const ofVersion = (app, version, query = '', status) =>
  call(
    '/v1/apps/{app}/versions/{version}/metrics',
    `/v1/apps/${app}/versions/${version}/metrics?${query}`,
    status,
  );
const devicesOf = (metric) => [
  ...new Set(metric.datasets.map(({ filterCriteria }) => filterCriteria.device)),
];

it('documents exactly the routes that the server has', () => {
  const folder = join(ROOT, 'fleet/src/serve');
  const source = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.rs'))
    .map((name) => readFileSync(join(folder, name), 'utf8'));
  const routes = [...source.join().matchAll(/\.route\(\s*"(\/v1\/[^"]+)"/g)].map(
    (match) => match[1],
  );
  assert.deepEqual(Object.keys(document.paths).sort(), routes.sort());
});

for (const [route, { get }] of Object.entries(document.paths).filter(([, item]) => item.get)) {
  it(`answers ${route} as documented, and needs the token if it says so`, async () => {
    const parameters = (get.parameters ?? []).map(follow);
    const path = route.replace(
      /{(\w+)}/g,
      (_, name) => parameters.find((each) => each.name === name).example,
    );
    await call(route, path);
    const status = (get.security ?? document.security).length ? 401 : 200;
    await call(route, path, status, {});
    await call(route, path, status, { headers: { Authorization: 'Bearer wrong' } });
    if (get.responses[400]) await call(route, `${path}?colour=red`, 400);
    for (const { name } of parameters.filter((each) => each.in === 'query')) {
      const reply = await (await send(`${path}?${name}=x&since=soon`, { headers })).json();
      assert.doesNotMatch(reply.error ?? '', /no parameter/);
    }
  });
}

it('takes summaries without the token, as documented', async () => {
  const post = (body, status) =>
    call('/v1/summaries', '/v1/summaries', status, { method: 'post', body });
  assert.deepEqual(document.paths['/v1/summaries'].post.security, []);
  const summary = { ...summaryOf({}), app: { name: 'other', version: '1' } };
  assert.ok(
    ajv.validate({ $ref: '#/components/schemas/Summary', components }, summary),
    ajv.errorsText(),
  );
  await post(JSON.stringify([summary, {}]), 200);
  await post('{}', 400);
  await post('[', 400);
});

it("gives the command's insights, with the standing budgets", async () => {
  const printed = JSON.parse(fleet.run('insights', '--format', 'json', ...BUDGET));
  assert.deepEqual(await call('/v1/insights', '/v1/insights'), printed);
});

it("gives the report's figures by device, percentile and version", async () => {
  const { metrics, versions, latestVersion, insights } = await ofApp('synthetic-tv');
  assert.deepEqual([latestVersion, versions.at(-1)], ['2.11.0', '2.11.0']);
  assert.ok(insights.regressions.some(({ population }) => population.model === 'Model A'));
  assert.ok(metrics.some(({ identifier }) => identifier === 'task'));
  const groups = fleet.report('--by', 'version', '--where', 'model=Model A');
  for (const [name, figure, percentile] of [
    ['lag', 'p90', 'p90'],
    ['hangRate', 'hangRate'],
    ['busyShare', 'busyShare'],
  ]) {
    const { points } = metrics
      .find(({ identifier }) => identifier === name)
      .datasets.find(
        ({ filterCriteria: by }) => by.device === 'Model A' && by.percentile === percentile,
      );
    assert.deepEqual(
      points.map(({ version, value }) => [version, value]),
      groups.map((group) => [group.key.version, group[figure]]),
    );
    for (const { value, interval, errorMargin } of points)
      assert.ok(interval[0] <= value && value <= interval[1] && errorMargin > 0, name);
  }
});

it('filters by metric and device, and bounds the devices', async () => {
  const query = 'filter[metricType]=task,hangRate&filter[deviceType]=Model+C,all_devices';
  const { metrics } = await ofVersion('synthetic-tv', '2.10.0', query);
  assert.deepEqual(
    metrics.map(({ identifier }) => identifier),
    ['hangRate', 'task'],
  );
  assert.deepEqual(devicesOf(metrics[1]), ['all_devices', 'Model C']);
  const bounded = await ofVersion('synthetic-tv', '2.10.0', 'limit=2');
  assert.deepEqual([devicesOf(bounded.metrics[0]).length, bounded.omittedDevices], [3, 3]);
  await ofApp('synthetic-tv', 'limit=201', 400);
  await ofApp('synthetic-tv', 'filter[metricType]=battery', 400);
});

it('shows nine versions at the most, 2.10 after 2.9, and any one when asked', async () => {
  const names = Array.from({ length: 12 }, (_, minor) => `2.${minor}`);
  await fleet.post(names.map((version) => ({ ...summaryOf({}), app: { name: 'a/b *', version } })));
  const app = encodeURIComponent('a/b *');
  assert.deepEqual((await ofApp(app)).versions, names.slice(3));
  assert.equal((await ofVersion(app, '2.0')).metrics[0].datasets[0].points[0].count, 1);
});

it('tells what is unknown from what is filtered out', async () => {
  assert.match((await ofApp('synthetic-*', '', 404)).error, /no app/);
  assert.match((await ofVersion('synthetic-tv', '9', '', 404)).error, /no version/);
  assert.deepEqual((await ofApp('synthetic-tv', 'until=2020-01-01')).metrics, []);
  assert.deepEqual((await ofVersion('synthetic-tv', '2.10.0', 'until=2020-01-01')).metrics, []);
  await ofApp('%FF', '', 400);
  assert.match((await (await send('/v1/nothing')).json()).error, /no such path/);
});
