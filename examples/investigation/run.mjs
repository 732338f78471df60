// Runs three releases of app/ in headless Chromium, and prints the commands of docs/investigation.md with their output.
// From the checkout's root, after `npm run build`: node examples/investigation/run.mjs
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { launchChromium } from '../../tests/support/chromium.mjs';
import { startServer } from '../../tests/support/server.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const OUTPUT = join(HERE, 'dist');
/** `insights` needs 50 on each side. */
const SESSIONS = 52;
const PROFILED_SESSIONS = 3;
const SCRIPTS = ['/dist/loopscope.min.js', '/dist/loopscope.hangs.min.js', '/app.js'];

const command = buildCommand();

function loopscope(line) {
  const { stdout, stderr, status } = spawnSync(command, line.split(' '), {
    cwd: OUTPUT,
    encoding: 'utf8',
  });
  console.log(`$ loopscope ${line}\n${stdout}${stderr}(exit ${status})\n`);
}

async function release(browser, version, sessions) {
  const outfile = join(OUTPUT, 'maps', version, 'app.js');
  const options = {
    bundle: true,
    minify: true,
    sourcemap: true,
    define: { RELEASE: JSON.stringify(version) },
  };
  buildSync({ entryPoints: [join(HERE, 'app/main.js')], outfile, ...options });
  const body = '<body>' + SCRIPTS.map((src) => `<script src="${src}"></script>`).join('');
  const headers = { 'Document-Policy': 'js-profiling' };
  const server = await startServer({
    pages: { '/': { body, headers }, '/app.js': readFileSync(outfile, 'utf8') },
  });
  const page = await browser.newPage();
  await page.goto(server.url);
  for (let session = 0; session < sessions; session++) {
    const lingerMs = session < sessions - PROFILED_SESSIONS ? 0 : 2000;
    await page.evaluate(
      (lingerMs) => window.runSession(Loopscope.httpSink('/v1/summaries'), lingerMs),
      lingerMs,
    );
  }
  await Promise.all([page.close(), server.close()]);
  writeFileSync(join(OUTPUT, `${version}.json`), JSON.stringify(server.summaries));
  loopscope(`import ${version}.json`);
}

rmSync(OUTPUT, { recursive: true, force: true });
mkdirSync(OUTPUT);
const browser = await launchChromium();
try {
  console.log(`Chromium ${browser.version()}\n`);
  await release(browser, '1.0.0', SESSIONS);
  await release(browser, '1.1.0', SESSIONS);
  loopscope('insights');
  loopscope('hangs --source-map maps');
  loopscope('hangs withoutRepeats --source-map maps --flamegraph hangs.svg');
  await release(browser, '1.1.1', SESSIONS);
  loopscope('compare 1.0.0 1.1.0');
  loopscope('compare 1.0.0 1.1.1');
} finally {
  await browser.close();
}
