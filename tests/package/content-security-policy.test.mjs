// The policies that docs/install.md describes, against the installed scripts.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openRig } from './support/app.mjs';
import { emptyProject, install, pack } from './support/consumer.mjs';

const APP = `var probe = Loopscope.start({
  app: { name: 'csp', version: '1' }, sink: Loopscope.httpSink('/v1/summaries'), sampleIntervalMs: 10 });`;

const folder = emptyProject();
await install(folder, (await pack()).tarball);

for (const [script, sources, engine] of [
  ['loopscope.min.js', "'self' 'wasm-unsafe-eval'", 'wasm'],
  ['loopscope.min.js', "'self'", 'js'],
  ['loopscope.es5.min.js', "'self'", 'js'],
]) {
  test(`${script} reports with the ${engine} engine under script-src ${sources}`, async (t) => {
    const { page, pages, server, receive } = await openRig(t);
    pages['/probe.js'] = readFileSync(join(folder, 'node_modules/loopscope/dist', script), 'utf8');
    pages['/app.js'] = APP;
    pages['/'] = {
      headers: {
        'Content-Security-Policy': `default-src 'none'; img-src 'self'; connect-src 'self'; script-src ${sources}`,
      },
      body: '<script src="/probe.js"></script><script src="/app.js"></script>',
    };
    await page.goto(server.url);
    const summary = await receive(() => page.evaluate(() => window.probe.flush()));
    assert.equal(summary.probe.engine, engine);
  });
}
