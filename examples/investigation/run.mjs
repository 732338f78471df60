// Runs three releases of app/ in Chromium 53, and prints the commands of docs/investigation.md with
// their output. From the checkout's root, after `npm run build`, on a machine that can run the
// `engines` suite: node examples/investigation/run.mjs
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { installPackages } from '../../scripts/lib/npm.mjs';
import { visitPages } from '../../tests/engines/visit.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const OUTPUT = join(HERE, 'dist');
const STORE = join(OUTPUT, 'loopscope.db');
/** Each has 13 sessions, and `insights` needs 50 on each side. */
const VISITS = 4;
const SCRIPTS = ['/dist/loopscope.min.js', '/dist/loopscope.hangs.min.js', '/app.js'];
const PAGE = `<body>${SCRIPTS.map((src) => `<script src="${src}"></script>`).join('')}`;

await installPackages('bundler');
const { esbuild: loopscopePlugin } = await import('../../bundler/src/index.js');
process.env.PATH = dirname(buildCommand()) + delimiter + process.env.PATH;

function loopscope(line) {
  const options = { cwd: OUTPUT, encoding: 'utf8' };
  const { stdout, stderr, status } = spawnSync('loopscope', line.split(' '), options);
  console.log(`$ loopscope ${line}\n${stdout}${stderr}(exit ${status})\n`);
}

async function release(version) {
  const outfile = join(OUTPUT, version, 'app.js');
  await build({
    entryPoints: [join(HERE, 'app/main.js')],
    outfile,
    bundle: true,
    minify: true,
    target: 'chrome53',
    sourcemap: 'external',
    define: { RELEASE: JSON.stringify(version) },
    plugins: [loopscopePlugin({ upload: { app: 'tv-app', version, store: STORE } })],
  });
  const pages = { '/': PAGE, '/app.js': readFileSync(outfile, 'utf8') };
  const summaries = [];
  for (let visit = 0; visit < VISITS; visit++) {
    summaries.push(...(await visitPages('chromium53', '/', pages)).summaries);
  }
  writeFileSync(join(OUTPUT, `${version}.json`), JSON.stringify(summaries));
  loopscope(`import ${version}.json`);
}

rmSync(OUTPUT, { recursive: true, force: true });
mkdirSync(OUTPUT);
await release('1.0.0');
await release('1.1.0');
loopscope('insights');
loopscope('hangs');
loopscope('hangs withoutRepeats');
await release('1.1.1');
loopscope('compare 1.0.0 1.1.0');
loopscope('compare 1.0.0 1.1.1');
