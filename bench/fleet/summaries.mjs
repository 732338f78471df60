// Any number of synthetic summaries, quickly: one simulated fleet over 28 days, repeated under other session ids.
import { execFileSync } from 'node:child_process';

const SIMULATE = ['simulate', '--sessions', '20000', '--until', '2026-03-01', '--output', '-'];
const MARK = '"session":"';

/**
 * @param {string} command
 * @param {{ startMs?: number }} [options] With `startMs`, every window opens then, as in live traffic.
 * @returns {(index: number) => Buffer} One line of JSON, the same for the same index.
 */
export function syntheticSummaries(command, { startMs } = {}) {
  const text = execFileSync(command, SIMULATE, { encoding: 'utf8', maxBuffer: 4e8 });
  const lines = (startMs ? text.replace(/"(start|sent)":[\d.]+/g, `"$1":${startMs}`) : text)
    .trimEnd()
    .split('\n');
  const templates = lines.map((line) => ({
    bytes: Buffer.from(`${line}\n`),
    at: line.indexOf(MARK) + MARK.length,
  }));
  return (index) => {
    const { bytes, at } = /** @type {(typeof templates)[0]} */ (
      templates[index % templates.length]
    );
    const copy = Buffer.from(bytes);
    copy.write(String(Math.floor(index / templates.length)).padStart(4, '0'), at);
    return copy;
  };
}

/**
 * Summaries `from` up to `to`, in chunks that suit a pipe.
 * @param {(index: number) => Buffer} summary
 * @param {number} from
 * @param {number} to
 */
export function* chunks(summary, from, to) {
  for (let first = from; first < to; first += 100) {
    yield Buffer.concat(
      Array.from({ length: Math.min(100, to - first) }, (_, offset) => summary(first + offset)),
    );
  }
}
