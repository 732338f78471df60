import assert from 'node:assert/strict';
import test from 'node:test';
import { Page } from '../support/simulated-page.mjs';

async function launch(options, page = new Page()) {
  const lines = [];
  const debug = (line) => lines.push(line.replace('Loopscope: ', ''));
  return { page, lines, ...(await page.run({ debug, ...options })) };
}

test('the log follows a session from loading to stop', async () => {
  const page = new Page();
  const statuses = [503, 204, 400];
  page.network = () => ({ status: statuses.shift() ?? 204 });
  const { probe, lines } = await launch({ sink: page.httpSink({ id: 'http' }) }, page);
  probe.setContext({ screen: 'home' });
  for (let flushes = 0; flushes < 2; flushes++) {
    probe.flush();
    await page.idle(3000);
  }
  page.setHidden(true);
  probe.flush();
  probe.stop();
  assert.deepEqual(lines, [
    'loading',
    'running: a summary is sent when a window closes',
    'context {"screen":"home"}',
    'summary 0 for http will be tried again: HTTP 503',
    'summary 0 for http was delivered',
    'summary 1 for http was refused: HTTP 400',
    'summary 2 for http was given to its beacon',
    'hidden',
    'flush() has nothing to send: hidden',
    'stopped',
  ]);
});

test('a probe that sends nothing says why, once', async () => {
  for (const [options, reason] of [
    [{ consent: false }, /^no-consent: .*setConsent\(true\)$/],
    [{ sampleRate: 0 }, /^sampled-out: by sampleRate/],
  ]) {
    const { page, lines } = await launch(options);
    page.setHidden(true);
    page.setHidden(false);
    assert.equal(lines.length, 1);
    assert.match(lines[0], reason);
  }
});

test('true logs to the console, and the default logs nothing', async () => {
  for (const [debug, expected] of [
    [true, ['Loopscope: loading']],
    [undefined, []],
  ]) {
    const lines = [];
    await new Page({ globals: { console: { log: (line) => lines.push(line) } } }).run({ debug });
    assert.deepEqual(lines.slice(0, 1), expected);
  }
  assert.equal(new Page().start({ debug: 'yes' }).errors[0].option, 'debug');
});

test('a log function that throws or calls the probe does no harm', async () => {
  const page = new Page();
  const { probe, summaries, errors } = page.start({
    debug(line) {
      probe.setContext({ length: line.length });
      throw new Error('no console');
    },
  });
  await page.idle(60_000);
  assert.deepEqual([probe.status(), summaries.length > 0, errors], ['running', true, []]);
});
