// Reduces readings to figures, and prints them.

/** @type {(values: number[], percent: number) => number} */
export const percentile = (values, percent) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length * percent) / 100)];

/** @param {number[]} values */
export const median = (values) => percentile(values, 50);

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number} bytes */
export const kilobytes = (bytes) => (bytes / 1000).toFixed(1);

/**
 * Prints a Markdown table.
 * @param {string} title
 * @param {Record<string, string | number>[]} rows
 */
export function printTable(title, rows) {
  const columns = Object.keys(rows[0]);
  const lines = [
    columns,
    columns.map(() => '---'),
    ...rows.map((row) => columns.map((name) => String(row[name]))),
  ];
  const widths = columns.map((_, index) => Math.max(...lines.map((cells) => cells[index].length)));
  console.log(`\n${title}\n`);
  for (const cells of lines)
    console.log(`| ${cells.map((cell, index) => cell.padEnd(widths[index])).join(' | ')} |`);
}

/**
 * @param {string} target
 * @param {boolean} isMet
 */
export function printVerdict(target, isMet) {
  console.log(`\n${isMet ? 'Met' : 'MISSED'}: ${target}`);
}
