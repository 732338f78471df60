// `npm run bench [PART...]`: sets up, builds and runs the named parts of the benchmark, or all of the device's.
import { cpus, loadavg } from 'node:os';
import { prepare } from '../scripts/lib/prepare.mjs';
import { giveUp, say } from '../scripts/lib/run.mjs';

/** Imported late: they need packages that `prepare` installs. */
const PARTS = {
  size: () => import('./device/parts/size.mjs'),
  startup: () => import('./device/parts/startup.mjs'),
  steady: () => import('./device/parts/steady.mjs'),
  time: () => import('./device/parts/time.mjs'),
  plugins: () => import('./device/parts/plugins.mjs'),
  accuracy: () => import('./device/parts/accuracy.mjs'),
  sparse: async () => ({ measure: (await import('./device/parts/accuracy.mjs')).measureSparsely }),
  checkpoints: () => import('./device/parts/checkpoints.mjs'),
  fleet: () => import('./fleet/peers.mjs'),
  scale: () => import('./fleet/scale.mjs'),
  start: () => import('./start.mjs'),
};
const DEFAULT_PARTS = ['size', 'startup', 'steady', 'plugins', 'accuracy'];

const names = process.argv.length > 2 ? process.argv.slice(2) : DEFAULT_PARTS;
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown)
  giveUp(
    `the benchmark has no part called ${unknown}: choose from ${Object.keys(PARTS).join(', ')}`,
  );

await prepare();
console.log(`${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of names) {
  say(`measuring ${name}`);
  const [began, loadBefore] = [Date.now(), loadavg()[0]];
  await (await PARTS[/** @type {keyof typeof PARTS} */ (name)]()).measure();
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(
    `\n${name} took ${seconds} s; load average ${loadBefore} before and ${loadavg()[0]} after.`,
  );
}
