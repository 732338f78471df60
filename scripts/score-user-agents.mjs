// Scores the command's reading of user agents against a table that gives each set's model.
//
//   node scripts/score-user-agents.mjs FILE.tsv [--half learn|held-out] [--command PATH]
//
// The table's columns are `user_agent` and `model`. A hash of each string puts it in one of two
// halves. Write rules from `learn`, whose misses are listed; `held-out` only ever shows totals.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildCommand } from './lib/command.mjs';

const SEED = 'loopscope-18';
const NO_TV = ['mobile', 'desktop', ''];

/** @typedef {{ userAgent: string, model: string }} Row */
/** @typedef {Row & { platform: string, found: string }} Reading */

/** @param {string} path @param {string} half @returns {Row[]} */
function readRows(path, half) {
  const lines = readFileSync(path, 'utf8').split(/\r?\n/).filter(Boolean);
  const [header = [], ...rows] = lines.map((line) => line.split('\t'));
  return rows
    .map((cells) => ({
      userAgent: cells[header.indexOf('user_agent')] ?? '',
      model: cells[header.indexOf('model')] ?? '',
    }))
    .filter(({ userAgent }) => {
      const bit = createHash('sha256').update(`${SEED}:${userAgent}`).digest().readUInt8(0) & 1;
      return half === (bit ? 'held-out' : 'learn');
    });
}

/** Imports a sample for each row, and asks the report. @param {Row[]} rows @param {string} command */
function read(rows, command) {
  const folder = mkdtempSync(join(tmpdir(), 'loopscope-user-agents-'));
  /** @param {string[]} args @param {string} [input] */
  const run = (args, input) =>
    execFileSync(command, [...args, '--store', join(folder, 'store.db')], {
      input,
      encoding: 'utf8',
      maxBuffer: 1e9,
      // A message could quote a row.
      stdio: ['pipe', 'pipe', 'ignore'],
    });
  try {
    const lines = rows.map(({ userAgent }, at) => `${at},"${userAgent.replaceAll('"', '""')}",1`);
    run(['import', '-'], ['session,user_agent,latency', ...lines].join('\n'));
    const report = ['report', '--signal', 'task', '--by', 'session,platform,model'];
    /** @type {{ groups: { key: Record<string, string | null> }[] }} */
    const { groups } = JSON.parse(
      run([...report, '--limit', `${rows.length}`, '--format', 'json']),
    );
    const keys = new Map(groups.map(({ key }) => [Number(key.session), key]));
    return rows.map((row, at) => ({
      ...row,
      platform: keys.get(at)?.platform ?? '',
      found: keys.get(at)?.model ?? '',
    }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** @param {string} name */
const plain = (name) => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** A table leaves out a brand or a suffix that the set sends. @param {Reading} reading */
const overlaps = ({ model, found }) =>
  plain(found).includes(plain(model)) || plain(model).includes(plain(found));

/** @param {string} what @param {Reading[]} all @param {(reading: Reading) => unknown} holds */
function printShare(what, all, holds) {
  const count = all.filter(holds).length;
  console.log(`${what}: ${count} of ${all.length}, ${((100 * count) / all.length).toFixed(1)}%`);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { half: { type: 'string', default: 'learn' }, command: { type: 'string' } },
});
const rows = positionals[0] ? readRows(positionals[0], values.half) : [];
if (!rows.length) throw new Error('name a TSV file with rows, and --half learn or held-out');
const readings = read(rows, values.command ?? buildCommand());
const known = readings.filter(({ model }) => model);
const named = known.filter(({ found }) => found);

if (values.half === 'learn') {
  for (const { userAgent, platform, model, found } of readings) {
    if (NO_TV.includes(platform) || (model && !found))
      console.log([platform, found, model, userAgent].join('\t'));
  }
}
printShare('Known models that get one', known, ({ found }) => found);
printShare('  and it is the same', named, ({ model, found }) => plain(model) === plain(found));
printShare('  and one name contains the other', named, overlaps);
printShare('Taken for a phone, a desktop or nothing', readings, (r) => NO_TV.includes(r.platform));
printShare('Left as android, which can be either', readings, (r) => r.platform === 'android');
