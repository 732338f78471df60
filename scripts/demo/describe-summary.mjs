// @ts-check
// Describes a summary in a few lines for a terminal. Anyone can post one, so no field is trusted.

const TEXT_LIMIT = 100;
const SLICE_LIMIT = 20;
const FIGURES = ['p50', 'p90', 'p99', 'max'];
const COLUMN_WIDTH = 8;

/** @type {(value: unknown) => Record<string, unknown>} */
const fieldsOf = (value) => Object(value);

/**
 * Text that cannot move the cursor, change colours, break the line or reverse its direction.
 * @param {unknown} value
 */
function printable(value) {
  if (typeof value !== 'string' && typeof value !== 'number') return '?';
  const text = String(value);
  const shortened = text.length > TEXT_LIMIT ? `${text.slice(0, TEXT_LIMIT)}...` : text;
  return shortened.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '?');
}

/** @type {(value: unknown, digits: number) => string} */
const fixed = (value, digits) => (typeof value === 'number' ? value.toFixed(digits) : '-');

/** @type {(cells: string[], label: string) => string} */
const tableRow = (cells, label) =>
  `${cells.map((cell) => cell.padStart(COLUMN_WIDTH)).join('')}  ${label}`;

/** @param {unknown} slice */
function describeSlice(slice) {
  const { context, signals } = fieldsOf(slice);
  const lag = fieldsOf(fieldsOf(signals).lag);
  const labels = Object.entries(fieldsOf(context)).map(
    ([key, value]) => `${key}=${printable(value)}`,
  );
  const cells = [fixed(lag.count ?? 0, 0), ...FIGURES.map((figure) => fixed(lag[figure], 1))];
  return tableRow(cells, printable(labels.join(' ')) || '(none)');
}

/** @param {import('./receive-summary.mjs').Received} summary */
export function describeSummary({ app, probe, session, seq, durationMs, slices }) {
  const { name, version } = fieldsOf(app);
  const seconds = typeof durationMs === 'number' ? durationMs / 1000 : undefined;
  const lines = [
    `${printable(name)} ${printable(version)}, session ${printable(session)} #${printable(seq)}: ` +
      `lag in ms over ${fixed(seconds, 1)} s (${printable(fieldsOf(probe).engine)} engine)`,
    tableRow(['samples', ...FIGURES], 'context'),
    ...slices.slice(0, SLICE_LIMIT).map(describeSlice),
  ];
  if (slices.length > SLICE_LIMIT) lines.push(`  and ${slices.length - SLICE_LIMIT} more contexts`);
  return lines.join('\n');
}
