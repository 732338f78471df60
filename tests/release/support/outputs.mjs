// Runs the two outputs that remember what they have sent: the export and the webhook.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { whileReceiving } from './command.mjs';

/** A store knows a webhook by a hash of its URL, so the port cannot be left to the system. */
const WEBHOOK_PORT = 19774;
export const REMEMBERED_WEBHOOK = '/services/remembered';

/** `news` got slower on every model, and `sports` on one. */
export const REGRESSED_APPS = ['news', 'sports'];

export const EXPORT = 'export --by app,version --signal lag,frame --interval 1d --scale 2'.split(
  ' ',
);
const EXPORT_END = '2025-10-23';

/** The texts that `insights` posts about `app` to the webhook at `path`. */
export function postInsights(command, store, app, path) {
  return whileReceiving({ port: WEBHOOK_PORT }, async (origin, bodies) => {
    const flags = ['--where', `app=${app}`, '--webhook', origin + path];
    await command.run(['insights', ...flags, '--store', store]);
    return bodies.map((body) => JSON.parse(body).text);
  });
}

/** The values of a page of Prometheus metrics, by series. */
export function readMetrics(page) {
  const lines = page.split('\n').filter((line) => line && !line.startsWith('#'));
  const pairs = lines.map((line) => /^(.*) (\S+)$/.exec(line).slice(1));
  return Object.fromEntries(pairs.map(([series, value]) => [series, Number(value)]));
}

/** Goes on with the export whose place is in the file `state`, and scrapes it at its end. */
export function finishExport(command, store, state) {
  return whileReceiving({}, (receiver) => {
    const flags = ['--until', EXPORT_END, '--state', state, '--endpoint', receiver];
    return command.whileListening(
      [...EXPORT, ...flags, '--store', store],
      async (origin, child) => {
        for (;;) {
          assert.equal(child.exitCode, null, 'the export ended early');
          const metrics = readMetrics(await (await fetch(`${origin}/metrics`)).text());
          const doneUntilMs = metrics.loopscope_exporter_done_until_seconds * 1000;
          if (doneUntilMs >= Date.parse(EXPORT_END)) break;
          await sleep(50);
        }
        // The scrape above may have begun before the last interval was added.
        return readMetrics(await (await fetch(`${origin}/metrics`)).text());
      },
    );
  });
}
