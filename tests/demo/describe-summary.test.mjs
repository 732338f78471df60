// How `npm start` prints a summary.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { describeSummary } from '../../scripts/demo/describe-summary.mjs';

it('gives each context a line of lag figures', () => {
  const text = describeSummary({
    session: '9f2c41d07be35a68',
    seq: 3,
    durationMs: 5000,
    app: { name: 'tv-app', version: '2.4.0' },
    probe: { engine: 'wasm' },
    slices: [
      {
        context: { screen: 'home' },
        signals: { lag: { count: 5, p50: 1.003, p90: 40, p99: 250.879, max: 250.879 } },
      },
      { context: {}, signals: {} },
    ],
  });
  assert.deepEqual(text.split('\n'), [
    'tv-app 2.4.0, session 9f2c41d07be35a68 #3: lag in ms over 5.0 s (wasm engine)',
    ' samples     p50     p90     p99     max  context',
    '       5     1.0    40.0   250.9   250.9  screen=home',
    '       0       -       -       -       -  (none)',
  ]);
});

it('lets no field put a control character on the terminal', () => {
  const text = '\u001b[2J\u009b31m\r\n\u202e\u2028';
  const lines = describeSummary({
    session: text,
    seq: text,
    durationMs: text,
    app: { name: text, version: [text] },
    probe: { engine: text },
    slices: [{ context: { [text]: text }, signals: { lag: { count: text, p50: text } } }],
  }).split('\n');
  assert.equal(lines.length, 3);
  for (const line of lines) assert.match(line, /^[ -~]+$/);
});

it('stays short however large or odd the summary is', () => {
  const slices = [
    null,
    7,
    { context: { a: { toString: 1 } } },
    ...Array(1000).fill({ context: { a: 'x'.repeat(999) } }),
  ];
  assert.ok(describeSummary({ app: null, slices }).length < 4000);
});
