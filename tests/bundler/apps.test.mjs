// From a stall in a minified React or Blits app, with no response header, to its line of source.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { ENGINES } from '../engines/engines.mjs';
import { visitPages } from '../engines/visit.mjs';
import { startFleet } from '../fleet/support.mjs';
import { APPS, buildApp, pageWith, POLYFILLS, readDriver } from './support/apps.mjs';

const ENGINES_BY_APP = {
  react: ['webkit538', 'chromium53', 'chromium87', 'wpe', 'chromium'],
  // Blits extends `KeyboardEvent` as it loads, which throws on WebKit 538.
  blits: ['chromium53', 'chromium87', 'wpe', 'chromium'],
};
const NEEDS_ES5 = ['webkit538', 'chromium53'];
const IN_NO_FUNCTION = ['(long task)', '(style and layout)'];
const PROBE = ['/dist/loopscope.min.js', '/dist/loopscope.hangs.min.js'];

/** Where the source defines a planted function. One is a method of a Blits component. */
function placeOf(name) {
  const file = name === 'rankTitles' ? 'blits/main.js' : 'shared/planted.js';
  const lines = readFileSync(join(APPS, file), 'utf8').split('\n');
  return `${file}:${lines.findIndex((line) => RegExp(`${name}\\(.*\\{$`).test(line)) + 1}`;
}

function runApp(engine, { name, code }, isEs5) {
  const polyfills = isEs5 ? ['/polyfills.js'] : [];
  return visitPages(engine, '/app.html', {
    '/app.html': pageWith([...polyfills, '/harness.js', ...PROBE, `/${name}`, '/session.js']),
    '/polyfills.js': POLYFILLS,
    '/session.js': readDriver('session.js'),
    [`/${name}`]: code,
  });
}

for (const [app, engines] of Object.entries(ENGINES_BY_APP)) {
  const builds = {};
  for (const { name: engine } of ENGINES.filter(({ name }) => engines.includes(name))) {
    it(`${app} on ${engine}: the planted functions lead, as the page timed them`, async (t) => {
      const isEs5 = NEEDS_ES5.includes(engine);
      const built = (builds[isEs5] ??= await buildApp(app, { isEs5 }));
      const { facts, errors, summaries } = await runApp(engine, built, isEs5);
      assert.deepEqual(errors, []);
      const fleet = await startFleet();
      t.after(() => fleet.close());
      await fleet.post(summaries);
      const hangs = (...flags) => fleet.run('hangs', '--source-map', built.folder, ...flags);
      t.diagnostic(`the page logged ${JSON.stringify(facts.tookMs)}\n${hangs()}`);

      // A busy machine takes the processor away in the middle of the browser's own tasks. Those
      // are real stalls in no function, and may lead as far as the page too has logged them.
      const otherMs = Object.values(facts.tookMs).reduce(
        (left, ms) => left - ms,
        facts.longTasksMs,
      );
      const top = JSON.parse(hangs('--format', 'json'))
        .signatures.filter(
          ({ name, blockedMs }) => !IN_NO_FUNCTION.includes(name) || blockedMs > 1.15 * otherMs,
        )
        .slice(0, 3);
      assert.deepEqual(top.map(({ name }) => name).sort(), Object.keys(facts.tookMs).sort());
      for (const { name, file, line, blockedMs } of top) {
        const error = blockedMs / facts.tookMs[name] - 1;
        t.diagnostic(
          `${name}: ${blockedMs} ms, ${(error * 100).toFixed(1)}% from the page's figure`,
        );
        assert.equal(`${file.split('/apps/').at(-1)}:${line}`, placeOf(name));
        assert.ok(Math.abs(error) < 0.15, name);
      }
    });
  }
}
