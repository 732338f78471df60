// Runs the queries of the Datadog dashboards on what the sinks really send. No test may call
// Datadog, so this file evaluates the few forms that they use, and fails on any other.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { datadogDashboard, LOGS, RUM } from '../../scripts/dashboards/datadog.mjs';
import { until, useRig } from './support/rig.mjs';
import { typicalSummary, uncleanSummary } from './support/summaries.mjs';

const open = useRig();

const valueOf = (event, attribute) =>
  /^@(.+)/
    .exec(attribute)[1]
    .split('.')
    .reduce((value, key) => value?.[key], event);

const AGGREGATIONS = {
  count: (values) => values.length,
  cardinality: (values) => new Set(values).size,
  sum: (values) => values.reduce((sum, value) => sum + value, 0),
};

/** A widget's figures, as `{ group: { alias: value } }`. `chosen` sets template variables. */
function evaluate({ template_variables }, { queries, formulas }, events, chosen = {}) {
  const groups = {};
  for (const { name, search, compute, group_by } of queries) {
    const terms = search.query.split(' ').flatMap((term) => {
      if (!term.startsWith('$')) return [term.split(':')];
      const variable = template_variables.find(({ name }) => `$${name}` === term);
      return variable.name in chosen ? [[variable.prefix, chosen[variable.name]]] : [];
    });
    for (const event of events) {
      if (terms.some(([attribute, text]) => String(valueOf(event, attribute)) !== text)) continue;
      const key = group_by.length > 0 ? valueOf(event, group_by[0].facet) : 'all';
      if (key === undefined) continue;
      const group = (groups[key] ??= {});
      (group[name] ??= []).push(compute.metric && valueOf(event, compute.metric));
    }
  }
  const figuresOf = (group) => {
    const names = queries.map(({ name }) => name);
    const results = queries.map(({ name, compute }) =>
      AGGREGATIONS[compute.aggregation](group[name]),
    );
    return formulas.map(({ alias, formula }) => [
      alias,
      Function(...names, `return ${formula}`)(...results),
    ]);
  };
  return Object.fromEntries(
    Object.entries(groups).map(([key, group]) => [key, Object.fromEntries(figuresOf(group))]),
  );
}

const figures = (observedMs, busyMs, hangMs, sessions) => ({
  'Hang rate (s/h)': (3600 * hangMs) / observedMs,
  'Busy share (%)': (100 * busyMs) / observedMs,
  'Hours observed': observedMs / 3_600_000,
  Sessions: sessions,
});
// Of one typical summary, and one unclean exit with no screen.
const WHOLE = { ...figures(60_000, 5000, 1500, 2), 'Unclean exits': 1 };
const EXPECTED = {
  all: WHOLE,
  '2.4.0': WHOLE,
  UN55TU8000: WHOLE,
  X1: WHOLE,
  home: figures(50_000, 5000, 1500, 1),
  player: figures(10_000, 0, 0, 1),
};

async function sendLogs(rig, summaries) {
  await rig.page.evaluate(
    async ([proxy, summaries]) => {
      const sink = Loopscope.datadogSink({ clientToken: 'pub1', proxy });
      for (const summary of summaries) await sink.send(summary);
    },
    [rig.url, summaries],
  );
  return rig.logs;
}

async function sendActions(rig, summaries) {
  await rig.load('rum');
  await rig.page.evaluate((proxy) => {
    window.DD_RUM.init({
      applicationId: 'app',
      clientToken: 'pub1',
      proxy,
      telemetrySampleRate: 0,
    });
  }, rig.url);
  await until(() => rig.page.evaluate(() => !!window.DD_RUM.getInternalContext()));
  await rig.page.evaluate((summaries) => {
    for (const summary of summaries) Loopscope.datadogRumSink().send(summary);
  }, summaries);
  // The SDK sends its batch when the page goes.
  await rig.page.reload();
  await until(() => rig.actions.length === 3);
  return rig.actions;
}

for (const [file, source, send] of [
  ['datadog.json', LOGS, sendLogs],
  ['datadog-rum.json', RUM, sendActions],
]) {
  const text = readFileSync(new URL(`../../deploy/${file}`, import.meta.url), 'utf8');
  const dashboard = JSON.parse(text);

  test(`${file} is what scripts/dashboards.mjs writes`, () => {
    assert.deepEqual(dashboard, datadogDashboard(source));
  });

  test(`${file} names only attributes that are sent, and its figures are right`, async (t) => {
    const events = await send(await open(t), [typicalSummary(), uncleanSummary()]);
    for (const attribute of new Set(text.match(/@[\w.]+/g))) {
      const isSent = events.some((event) =>
        /string|number|boolean/.test(typeof valueOf(event, attribute)),
      );
      assert.ok(isSent, `no event has ${attribute}`);
    }

    const requests = dashboard.widgets.flatMap(({ definition }) => definition.requests ?? []);
    const seen = new Set();
    for (const request of requests) {
      const groups = Object.entries(evaluate(dashboard, request, events));
      assert.notDeepEqual(groups, []);
      for (const [key, shown] of groups) {
        seen.add(key);
        for (const [alias, value] of Object.entries(shown))
          assert.equal(value, EXPECTED[key][alias], `${alias} of ${key}`);
      }
    }
    assert.deepEqual(seen, new Set(Object.keys(EXPECTED)));
    assert.deepEqual(evaluate(dashboard, requests[0], events, { screen: 'home' }), {
      all: { 'Hang rate (s/h)': 108 },
    });
  });
}
