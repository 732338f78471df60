// `npm test`: sets up, builds and runs the Rust and Chromium tests. With arguments, runs those
// folders of `tests/`.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ensureChromium } from './lib/chromium.mjs';
import { prepare } from './lib/prepare.mjs';
import { ROOT, run, say } from './lib/run.mjs';
import { rustEnvironment } from './lib/toolchain.mjs';

/** `clickhouse`, `export`, `package`, `engines` and `bundler` install a lot: they run by name. */
const DEFAULT_SUITES = [
  'rust',
  'build',
  'simulated',
  'browser',
  'sinks',
  'testing',
  'demo',
  'fleet',
  'release',
  'docs',
];

/** The others go one file at a time: browsers that measure latency must not compete. */
const SUITES_WITHOUT_REAL_TIME = ['build', 'simulated'];

/** A file that hangs fails by its name. The slowest take a few minutes, with what they install. */
const FILE_LIMIT_MS = 25 * 60_000;

await prepare();
ensureChromium();
const env = rustEnvironment();
for (const suite of process.argv.length > 2 ? process.argv.slice(2) : DEFAULT_SUITES) {
  say(`testing ${suite}`);
  if (suite === 'rust') {
    run('cargo', ['test', '--workspace', '--all-features', '--locked'], { env, stdio: 'inherit' });
  } else {
    const files = readdirSync(join(ROOT, 'tests', suite)).filter((name) =>
      name.endsWith('.test.mjs'),
    );
    const concurrency = SUITES_WITHOUT_REAL_TIME.includes(suite) ? availableParallelism() : 1;
    const args = [
      '--test',
      `--test-concurrency=${concurrency}`,
      `--test-timeout=${FILE_LIMIT_MS}`,
      '--test-reporter=spec',
      ...files.map((name) => `tests/${suite}/${name}`),
    ];
    run(process.execPath, args, { stdio: 'inherit' });
  }
}
