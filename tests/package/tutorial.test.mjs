// Plays a reader of docs/tutorial.md who has the tarballs, Node.js and a browser. The one change
// to what the page says is the collector's port, since 8787 may be taken.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { ROOT } from '../../scripts/lib/run.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { packTarballs, withoutRust } from '../support/tarballs.mjs';

const PATIENCE_MS = 120_000;
/** npm runs a package's command through `sh`. */
const PROGRAMS = ['node', 'npm', 'npx', 'sh'];
/** A fenced block, or a sentence that asks for the browser. */
const STEP = /^```(?<language>\w+)\n(?<code>[^]*?)^```$|^Open <(?<address>.+?)>/gm;
const SERVER = /^npx (loopscope serve|vite preview)/;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** An empty folder, an environment with only Node.js, and the tarballs in `clone`. */
function readersMachine() {
  const root = mkdtempSync(join(tmpdir(), 'loopscope-tutorial-'));
  process.once('exit', () => rmSync(root, { recursive: true, force: true }));
  const [cwd, bin, clone] = ['app', 'bin', 'clone'].map((name) => join(root, name));
  for (const folder of [cwd, bin]) mkdirSync(folder);
  for (const name of PROGRAMS) {
    const places = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
    symlinkSync(places.find(existsSync), join(bin, name));
  }
  cpSync(packTarballs().folder, join(clone, 'build/packages'), { recursive: true });
  const kept = Object.entries(withoutRust()).filter(([name]) => !name.startsWith('LOOPSCOPE_'));
  return { cwd, clone, env: { ...Object.fromEntries(kept), PATH: bin } };
}

/** Types `line` into a terminal of its own, which closes with the test. */
function type(t, line, { cwd, env }) {
  const child = spawn('sh', ['-c', line], { cwd, env, detached: true });
  const job = { output: '', status: undefined };
  for (const stream of [child.stdout, child.stderr]) {
    stream
      .setEncoding('utf8')
      .on('data', (chunk) => (job.output += stripVTControlCharacters(chunk)));
  }
  job.ended = once(child, 'close').then(([status]) => (job.status = status));
  t.after(() => job.status === undefined && process.kill(-child.pid, 'SIGKILL'));
  return job;
}

async function addressOf(job) {
  for (;;) {
    const address = /(http:\/\/\S+)\s/.exec(job.output)?.[1];
    if (address) return address;
    assert.equal(job.status, undefined, job.output);
    await sleep(50);
  }
}

/** Figures and ids differ from run to run. Words, and places in the source, do not. */
function assertShows(output, shown) {
  const wordsOf = (text) => text.match(/\b\w+\.js:\d+|\b[a-z]{3,}\b/gi);
  const printed = new Set(wordsOf(output));
  const missing = wordsOf(shown).filter((word) => !printed.has(word));
  assert.deepEqual(missing, [], `the tutorial shows words that are not in:\n${output}`);
}

test('the tutorial works from start to end', { timeout: 5 * PATIENCE_MS }, async (t) => {
  const machine = readersMachine();
  const collector = `127.0.0.1:${await freePort()}`;
  const tutorial = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8')
    .replaceAll('127.0.0.1:8787', collector)
    .replace('npx loopscope serve', `$& --listen ${collector}`)
    .replace('CLONE/', `${machine.clone}/`);

  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));

  const outputs = [];
  // Vite takes another port if its own is in use, and says which.
  let preview;
  for (const { groups } of tutorial.matchAll(STEP)) {
    const { language, code, address } = groups;
    if (address) {
      await page.goto(preview);
      await page.getByText('Done').waitFor({ timeout: PATIENCE_MS });
    } else if (language === 'text') {
      t.diagnostic(outputs.at(-1));
      assertShows(outputs.at(-1), code);
    } else if (language !== 'sh') {
      writeFileSync(join(machine.cwd, /^(?:\/\/|<!--) (\S+)/.exec(code)[1]), code);
    } else {
      for (const line of code.trim().split('\n')) {
        const job = type(t, line, machine);
        if (SERVER.test(line)) {
          const served = await addressOf(job);
          if (line.includes('vite')) preview = served;
          continue;
        }
        const status = Number(/# exits with (\d)/.exec(line)?.[1] ?? 0);
        assert.equal(await job.ended, status, `${line}\n${job.output}`);
        outputs.push(job.output);
      }
    }
  }

  assert.deepEqual(errors, []);
  assert.match(outputs.join('\n'), /^Regression: /m);
  assert.match(outputs.at(-1), /withoutRepeats \(catalog\.js:2\) +<- blamed/);
  await page.goto(`http://${collector}/hangs`);
  assert.match(await page.textContent('body'), /withoutRepeats/);
});
