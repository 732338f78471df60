// @ts-check
// `npm start`: builds the package, serves the demo on loopback and prints the summaries that it sends.
// This runs before node_modules exists, so it and ./demo/ import nothing but Node's own modules.
import { describeSummary } from './demo/describe-summary.mjs';
import { serveDemo } from './demo/server.mjs';

const DEFAULT_PORT = '8080';

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(1);
}

const port = process.env.PORT || DEFAULT_PORT;
if (!/^\d+$/.test(port) || Number(port) > 65535) fail(`PORT must be a number from 0 to 65535, not "${port}".`);

const { prepare } = await import('./lib/prepare.mjs');
await prepare();

const { url } = await serveDemo({
  port: Number(port),
  onSummary: (summary) => console.log(`\n${describeSummary(summary)}`),
}).catch((/** @type {NodeJS.ErrnoException} */ error) => {
  const problem = error.code === 'EADDRINUSE' ? 'is already in use' : `cannot be opened (${error.code})`;
  return fail(`Port ${port} ${problem}. Set PORT to another, or run "PORT=0 npm start" to take any free one.`);
});

console.log(`\nThe demo is at ${url}`);
console.log('Use the arrow keys, Enter and Escape. A summary appears here about every 10 s; Ctrl-C stops.');
