// Scratch folders with the command on their `PATH`, a small synthetic store, and the files that the docs name.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { buildCommand } from '../../../scripts/lib/command.mjs';
import { ROOT } from '../../../scripts/lib/run.mjs';

const MINUTE_MS = 60_000;
export const SESSIONS = 600;

export const command = buildCommand();
const root = mkdtempSync(join(tmpdir(), 'loopscope-docs-'));
process.once('exit', () => rmSync(root, { recursive: true, force: true }));

/** Nothing else is inherited, since the user's own variables can name a real store, webhook or receiver. */
export const ENV = { PATH: dirname(command) + delimiter + process.env.PATH };

export const emptyFolder = () => mkdtempSync(join(root, 'folder-'));

export function loopscope(folder, args, input) {
  return execFileSync(command, args, {
    cwd: folder,
    env: ENV,
    input,
    encoding: 'utf8',
    maxBuffer: 1e8,
    stdio: 'pipe',
  });
}

const asLines = (summaries) => summaries.map((summary) => JSON.stringify(summary)).join('\n');

/** With the labels that the docs compare by, and a summary for each minute of the last hours, which `export` reads. */
function syntheticSummaries() {
  const lines = loopscope(root, ['simulate', '--sessions', `${SESSIONS}`, '--output', '-']);
  const summaries = JSON.parse(`[${lines.trim().replaceAll('\n', ',')}]`);
  for (const { session, app, tags } of summaries) {
    [app.build, tags.arm] =
      session.charCodeAt(session.length - 1) % 2 ? ['abc', 'control'] : ['def', 'lazy-images'];
  }
  const measured = summaries.filter((summary) => summary.slices.some((slice) => slice.signals.lag));
  const recent = measured.slice(0, 120).map((summary, age) => {
    const start = Date.now() - (age + 10) * MINUTE_MS;
    return { ...summary, session: `recent-${age}`, start, sent: undefined };
  });
  return [...summaries, ...recent];
}

function furnish(folder) {
  const summaries = syntheticSummaries();
  loopscope(folder, ['import', '-'], asLines(summaries));
  const packed = gzipSync(asLines(summaries.slice(0, 3)));
  const files = {
    'summaries.jsonl.gz': packed,
    'archive/first.gz': packed,
    'samples.csv': 'model,latency_ms\nUN55,12\nUN55,40\n',
    'maps/app.js.map': JSON.stringify({
      version: 3,
      sources: ['app.js'],
      names: [],
      mappings: 'AAAA',
    }),
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  cpSync(join(ROOT, 'tests/fixtures/exports/datadog-api.json'), join(folder, 'datadog-1.json'));
  return folder;
}

let original;

export function furnishedFolder() {
  original ??= furnish(emptyFolder());
  const folder = emptyFolder();
  cpSync(original, folder, { recursive: true });
  return folder;
}
