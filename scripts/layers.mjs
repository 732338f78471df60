// Fails if the command's modules break their layers. `npm run lint` runs it.
import { fileURLToPath } from 'node:url';
import { findViolations, readSources } from './lib/layers.mjs';

const violations = findViolations(
  readSources(fileURLToPath(new URL('../fleet/src', import.meta.url))),
);
for (const violation of violations) console.error(`fleet/src: ${violation}`);
process.exitCode = violations.length > 0 ? 1 : 0;
