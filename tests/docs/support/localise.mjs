// Rewrites a shell line of the docs so that it reaches only its scratch folder and the test's own servers.
import assert from 'node:assert/strict';
import { SESSIONS } from './scratch.mjs';

/** The docs' placeholders and made-up names, as the synthetic fleet has them. */
const NAMES = {
  SIGNATURE: 'layOut',
  'tv-app': 'synthetic-tv',
  withoutRepeats: 'layOut',
  '1.0.0': '2.9.0',
  '1.1.0': '2.11.0',
  '1.1.1': '2.10.0',
  '2.4.0': '2.11.0',
};
const ADDRESS = /\b\w+:\/\/[^\s/'"]+([^\s'"]*)/g;
const PROGRAM = /^(\w+=\S+ )*(loopscope |export \w+=|zcat |curl .*:\/\/)/;

/** `collector` and `receiver` are origins. The first stands in for port 8787, the second for any other server. */
export function localise(line, { collector, receiver }) {
  for (const part of line
    .replace(/'[^']*'/g, (quoted) => quoted.replace(/[|&;]/g, ''))
    .split(/[|&;]+|\$\(|`/)) {
    assert.match(
      part.trim(),
      PROGRAM,
      `\`${part.trim()}\` is neither run here nor listed in NOT_RUN`,
    );
  }
  return line
    .replace(/\S+/g, (word) => (Object.hasOwn(NAMES, word) ? NAMES[word] : word))
    .replace(/(?<=[\s='"])[/~][^\s'"]*\//g, '')
    .replace(/(?<=--store[ =]|LOOPSCOPE_STORE=)\S+:\/\/\S+/g, 'clickhouse.db')
    .replace(ADDRESS, (url, path) => (url.includes('127.0.0.1:8787') ? collector : receiver) + path)
    .replace(/loopscope serve(?!.*--listen)/, '$& --listen 127.0.0.1:8787')
    .replace(/--listen[ =]\S+:\d+/, '--listen 127.0.0.1:0')
    .replace(/loopscope simulate(?!.*--sessions)/, `$& --sessions ${SESSIONS}`);
}
