// Times the first view of each kind of page.
import { setTimeout as sleep } from 'node:timers/promises';
import { startCollector } from '../../scripts/lib/command.mjs';
import { cpuSeconds, peakMegabytes } from './cost.mjs';
import { MODEL } from './summaries.mjs';

const PAGES = [
  '/distributions',
  '/distributions?by=version',
  '/distributions?by=screen',
  '/distributions?signal=input',
  '/distributions?since=2026-02-15',
  `/distributions?where=model%3D${MODEL}`,
  `/distributions?where=model!%3D${MODEL}`,
  '/hangs',
  '/resources',
  `/resources?where=model%3D${MODEL}`,
  '/sessions',
];
/** It leaves nothing out, and makes an address that the server cannot have prepared. */
const ALL_TIME = 'until=2026-03-02';

/** @param {number | undefined} pid */
async function untilIdle(pid) {
  for (let before = -1; cpuSeconds(pid) - before > 0.02; await sleep(500)) before = cpuSeconds(pid);
}

/**
 * The seconds that each page took, on a server that has just started and is still working out its
 * insights, and on one that has come to rest. Only a problem's page, which the server
 * prepares when it finds the problem, is then served from an earlier result.
 * @param {string} command
 * @param {string} store
 */
export async function browse(command, store) {
  const server = await startCollector({ command, store, port: 0 });
  const get = async (/** @type {string} */ path) => {
    const response = await fetch(new URL(path, server.dashboardUrl));
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} has status ${response.status}`);
    return text;
  };
  const secondsFor = async (/** @type {string} */ path) => {
    const began = performance.now();
    await get(path);
    return (performance.now() - began) / 1000;
  };
  try {
    /** @type {Record<string, number>[]} */
    const [starting, resting] = [{}, {}];
    for (const path of ['/', ...PAGES]) starting[path] = await secondsFor(path);

    const [insight] = JSON.parse(await get('/v1/insights')).insights;
    const [, session] = /sessions\?[^"]*?\bid=([\w-]+)/.exec(await get('/sessions')) ?? [];
    await untilIdle(server.pid);
    if (insight) resting['a problem'] = await secondsFor(insight.link);
    resting['a session'] = await secondsFor(`/sessions?id=${session}`);
    // The first page is last, since it sets off a search for insights.
    for (const path of [...PAGES, '/']) {
      resting[path] = await secondsFor(`${path}${path.includes('?') ? '&' : '?'}${ALL_TIME}`);
    }
    return { starting, resting, megabytes: peakMegabytes(server.pid) };
  } finally {
    await server.stop();
  }
}
