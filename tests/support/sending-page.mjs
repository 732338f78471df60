// A simulated page that sends its summaries over a simulated network.
import { Page } from './simulated-page.mjs';

export const HOUR_MS = 3_600_000;
/**
 * Only explicit flushes and the first window close a window, and few samples keep the tests quick.
 */
export const QUIET = { flushIntervalMs: 2e9, sampleIntervalMs: HOUR_MS };

/** A page with an `httpSink`, whose requests are logged and answered by `reply`. */
export async function launch({
  device,
  reply = () => ({ status: 204 }),
  sinkOptions,
  ...options
} = {}) {
  const page = new Page({ device });
  const requests = [];
  page.network = (request) => {
    requests.push({ ...request, at: page.device.now });
    return reply(request.summary, requests.length);
  };
  const seqs = () => requests.map(({ summary }) => summary.seq);
  return {
    page,
    requests,
    seqs,
    ...(await page.run({ ...QUIET, sink: page.httpSink(sinkOptions), ...options })),
  };
}

export const offline = () => ({ status: 0 });
export const entries = (device) =>
  [...device.items.keys()].filter((key) => key.startsWith('loopscope:1:s:'));
