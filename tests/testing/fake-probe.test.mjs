import assert from 'node:assert/strict';
import { test } from 'node:test';
import { start } from '../../dist/esm/es5.js';
import { fakeProbe } from '../../dist/esm/testing.js';

test('it has every member of a real probe', () => {
  const [real, fake] = [start({ onError() {} }), fakeProbe()];
  for (const name of Object.keys(real)) assert.equal(typeof fake[name], typeof real[name], name);
});

test('it notes each call in order, and keeps the context as a real probe would', () => {
  const { setContext, markLaunched, calls } = fakeProbe();
  setContext({ screen: 'home' });
  markLaunched();
  assert.deepEqual(calls, [
    { method: 'setContext', args: [{ screen: 'home' }] },
    { method: 'markLaunched', args: [] },
  ]);

  const other = fakeProbe();
  other.setContext({ screen: 'home', row: 3 });
  other.setContext({ screen: null, kids: false });
  assert.deepEqual(other.context, { row: '3', kids: 'false' });
});

test('a timing follows fake timers, ends once, and has the context of its end', (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  const probe = fakeProbe();
  const [opening, abandoned] = ['open-details', 'search'].map((name) => probe.startTiming(name));
  t.mock.timers.tick(240);
  probe.setContext({ screen: 'details' });
  abandoned.cancel();
  [opening, opening, abandoned].forEach((timing) => timing.end());
  probe.setContext({ screen: 'search' });
  probe.record('results', 80);
  assert.deepEqual(probe.timings, [
    { name: 'open-details', ms: 240, context: { screen: 'details' } },
    { name: 'results', ms: 80, context: { screen: 'search' } },
  ]);
});

test('callbacks run at once, and the status follows the calls', () => {
  const probe = fakeProbe({ tier: 'low' });
  const seen = [probe.tier()];
  const note = () => seen.push(probe.status());
  probe.ready((status) => seen.push(status));
  probe.pause();
  probe.flush(note);
  probe.resume();
  probe.setConsent(false);
  probe.record('unheard', 1);
  note();
  probe.stop(note);
  assert.deepEqual(seen, ['low', 'running', 'paused', 'no-consent', 'stopped']);
  assert.deepEqual(probe.timings, []);
});
