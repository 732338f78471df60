// Asks a store for its measured figures: counts, percentiles and times.
//
// Verdicts, sentences and intervals are left out, since a better method may change them.

const DISTRIBUTION = ['sessions', 'count', 'p50', 'p75', 'p90', 'p99', 'max', 'clockStepMs'];
const OF_LAG = ['observedMs', 'busyShare', 'hangRate', 'hangSessionShare', 'uncleanShare'];
const OF_MEMORY = ['sessions', 'floorMb', 'heapLimitShare', 'domNodes', 'availableMb', 'cpuLoad'];
const OF_SIGNATURE = ['signature', 'blockedMs', 'weight', 'rate', 'sessions'];

const LAG_REPORTS = [
  '--by app,version',
  '--by model,firmware',
  '--by platform,browser,engine,tier',
  '--by screen,activity --where app=synthetic-tv',
  '--by day --since 2025-10-12 --until 2025-10-16T12:00 --where model!=*A',
];
const OTHER_SIGNALS = ['task', 'microtask', 'raf', 'frame', 'input', 'cpu', 'launch'];

const pick = (row, names) =>
  Object.fromEntries(names.filter((name) => name in row).map((name) => [name, row[name]]));

/** Rows by their name, so that their order may change. Their number is a figure too. */
function table(rows, nameOf, figures) {
  const entries = rows.map((row) => [nameOf(row), pick(row, figures)]);
  return { rows: rows.length, ...Object.fromEntries(entries) };
}

const keyOf = ({ key }) =>
  Object.entries(key)
    .map(([dimension, value]) => `${dimension}=${value}`)
    .sort()
    .join(',');

/** The figures of each question, by its command line. */
export async function askForFigures(command, store) {
  const figures = {};
  async function ask(line, read) {
    figures[line] = read(await command.json([...line.split(' '), '--store', store]));
  }

  for (const flags of LAG_REPORTS) {
    const names = [...DISTRIBUTION, ...OF_LAG, 'errorRate'];
    await ask(`report ${flags}`, ({ groups }) => table(groups, keyOf, names));
  }
  for (const signal of OTHER_SIGNALS) {
    const line = `report --by app --signal ${signal}`;
    await ask(line, ({ groups }) => table(groups, keyOf, DISTRIBUTION));
  }
  await ask('memory --by app', ({ groups }) =>
    table(groups, (row) => `${keyOf(row)} ${row.browser} ${row.source}`, OF_MEMORY),
  );
  await ask('hangs --app synthetic-tv --version 2.10.0', (answer) => ({
    ...pick(answer, ['blockedMs', 'unattributedMs', 'otherMs', 'watchedMs', 'sessions']),
    ...table(answer.signatures, ({ id }) => id, OF_SIGNATURE),
  }));
  return figures;
}
