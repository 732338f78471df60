// `npm run pack [-- PLATFORM...]`: writes the tarballs of a release to `build/packages/`, with the
// command for the named platforms or for this machine. To publish, `npm publish --access public`
// each tarball, the platforms first. Only linux-x64 has been tried.
import { join } from 'node:path';
import { thisPlatform } from '../bin/find-command.cjs';
import { prepare } from './lib/prepare.mjs';
import { giveUp, ROOT, say } from './lib/run.mjs';
import { compileCommand } from './pack/compile.mjs';
import { PLATFORMS } from './pack/platforms.mjs';
import { packBundler, packCommand, packLoopscope } from './pack/tarballs.mjs';

const DESTINATION = join(ROOT, 'build/packages');

const platforms = process.argv.length > 2 ? process.argv.slice(2) : [thisPlatform()];
const unknown = platforms.find((platform) => !Object.hasOwn(PLATFORMS, platform));
if (unknown)
  giveUp(`${unknown} cannot be packed: choose from ${Object.keys(PLATFORMS).join(', ')}`);

await prepare();
for (const platform of platforms) {
  say(`compiling the command for ${platform}`);
  console.log(packCommand(DESTINATION, platform, compileCommand(platform)));
}
console.log(packLoopscope(DESTINATION));
console.log(packBundler(DESTINATION));
