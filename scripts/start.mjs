// @ts-check
// `npm start`: serves the demo as soon as the package is built, adds a collector when the command
// is, and prints what the demo sends. This runs before node_modules exists, so its imports must
// load with nothing but Node's own modules.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeSummary } from './demo/describe-summary.mjs';
import { serveDemo } from './demo/server.mjs';
import { buildCommandInBackground, startCollector } from './lib/command.mjs';
import { prepare } from './lib/prepare.mjs';
import { giveUp, ROOT } from './lib/run.mjs';

/**
 * @param {string} variable
 * @param {number} fallback
 */
function portFrom(variable, fallback) {
  const port = process.env[variable] || String(fallback);
  if (!/^\d+$/.test(port) || Number(port) > 65535)
    giveUp(`${variable} must be a number from 0 to 65535, not "${port}".`);
  return Number(port);
}

/** @type {(variable: string, port: number, problem: string) => never} */
const refusePort = (variable, port, problem) =>
  giveUp(
    `Port ${port} ${problem}. Set ${variable} to another, or run "${variable}=0 npm start" to take any free one.`,
  );

const port = portFrom('PORT', 8080);
const collectorPort = portFrom('COLLECTOR_PORT', port === 0 ? 0 : 8787);
const store = process.env.DEMO_STORE || join(ROOT, 'build/demo.db');

// npm passes a signal only to the shell between it and this process, which leaves an orphan.
const parent = process.ppid;
if (process.env.npm_lifecycle_event === 'start')
  setInterval(() => process.ppid === parent || process.exit(0), 200).unref();

// Left to itself a signal skips the `exit` event, on which the builds and the collector are ended.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));

const preparing = prepare();
const building = buildCommandInBackground();
await preparing;

const demo = await serveDemo({
  port,
  onSummary: (summary) => console.log(`\n${describeSummary(summary)}`),
}).catch((/** @type {NodeJS.ErrnoException} */ error) => {
  if (error.syscall !== 'listen') throw error;
  const isTaken = error.code === 'EADDRINUSE';
  refusePort('PORT', port, isTaken ? 'is already in use' : `cannot be opened (${error.code})`);
});
console.log(`
The demo is at ${demo.url}
Click, or use the arrow keys, Enter and Escape. A summary appears here about every 10 s.
The dashboard follows once the collector is compiled: some minutes, the first time. Ctrl-C stops.`);

const command = await building;
mkdirSync(dirname(store), { recursive: true });
const collector = await startCollector({ command, store, port: collectorPort }).catch(
  (/** @type {Error} */ error) =>
    error.message.includes('already in use')
      ? refusePort('COLLECTOR_PORT', collectorPort, 'is already in use')
      : giveUp(`The collector did not start.\n${error.message}`),
);
collector.ended.then(() => giveUp('The collector has ended, so the demo ends too.'));
await demo.connect(collector);
console.log(`
The dashboard is at ${collector.dashboardUrl}
The collector takes summaries at ${collector.summariesUrl} and keeps them in ${store}`);
