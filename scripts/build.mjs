// `npm run build`: builds `dist/` and prints the size of each script.
import { prepare } from './lib/prepare.mjs';

await prepare();
const { reportSizes } = await import('./build/sizes.mjs');
reportSizes();
