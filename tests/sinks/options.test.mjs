import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadOffline } from './support/offline.mjs';
import { typicalSummary } from './support/summaries.mjs';

const datadog = loadOffline('datadog');
const mixpanel = loadOffline('mixpanel');
const { muxSink } = loadOffline('mux');

function urlOf({ requests }, sink) {
  sink.send(typicalSummary());
  return new URL(requests.pop().url);
}

test('each Datadog site has its own intake', () => {
  for (const [site, host] of [
    [undefined, 'datadoghq.com'],
    ['datadoghq.eu', 'datadoghq.eu'],
    ['us5.datadoghq.com', 'us5-datadoghq.com'],
    ['us2.ddog-gov.com', 'us2-ddog-gov.com'],
  ]) {
    const url = urlOf(datadog, datadog.datadogSink({ clientToken: 'pub&1', site }));
    assert.equal(url.origin + url.pathname, `https://browser-intake-${host}/api/v2/logs`);
    assert.equal(url.searchParams.get('dd-api-key'), 'pub&1');
    assert.match(
      url.searchParams.get('dd-request-id'),
      /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/,
    );
  }
});

test('each Mixpanel region has its own host', () => {
  for (const [region, host] of [
    [undefined, 'api'],
    ['eu', 'api-eu'],
    ['in', 'api-in'],
  ]) {
    const url = urlOf(mixpanel, mixpanel.mixpanelSink({ token: 't', region }));
    assert.equal(url.href, `https://${host}.mixpanel.com/track?verbose=1&ip=0`);
  }
});

test('a wrong option gives a sink that sends nothing and names the option in a final error', () => {
  for (const [create, options, name] of [
    [datadog.datadogSink, undefined, 'clientToken'],
    [datadog.datadogSink, null, 'clientToken'],
    [datadog.datadogSink, { clientToken: 't', site: 'eu' }, 'site'],
    [datadog.datadogSink, { clientToken: 't', proxy: '' }, 'proxy'],
    [datadog.datadogSink, { clientToken: 't', service: 1 }, 'service'],
    [mixpanel.mixpanelSink, 'token', 'token'],
    [mixpanel.mixpanelSink, { token: 't', region: 'EU' }, 'region'],
    [mixpanel.mixpanelSink, { token: 't', host: 'no-scheme' }, 'host'],
    [mixpanel.mixpanelSink, { token: 't', trustClock: 'no' }, 'trustClock'],
    [muxSink, undefined, 'dimensions'],
    [muxSink, { dimensions: { custom_21: 'p90' } }, 'dimensions'],
    [muxSink, { dimensions: { custom_1: 'p95' } }, 'dimensions'],
  ]) {
    const sink = create(options);
    assert.throws(() => sink.send(typicalSummary()), {
      retryable: false,
      message: new RegExp(`: ${name} must`),
    });
  }
  assert.deepEqual([...datadog.requests, ...mixpanel.requests], []);
});

test('the view calls of the Mux sink take anything in any order', () => {
  for (const sink of [muxSink(), muxSink({ dimensions: { custom_1: 'p90' } })]) {
    sink.endView();
    sink.startView();
    sink.startView({ session: 's', snapshot: () => null }, null);
    sink.endView();
  }
});
