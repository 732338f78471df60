// No snippet is passed over in silence, and none can leave the test.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { localise } from './support/localise.mjs';
import { PAGES } from './support/pages.mjs';
import { BLOCKS, NOT_RUN } from './support/snippets.mjs';

it('every block is checked, or listed in NOT_RUN', () => {
  const unknown = BLOCKS.filter(({ kind, excuse }) => !kind && !excuse).map(({ place }) => place);
  const unread = PAGES.filter(({ prose }) => /```|~~~/.test(prose)).map(({ path }) => path);
  assert.deepEqual([...unknown, ...unread], []);
});

it('every entry of NOT_RUN is still needed', () => {
  const used = BLOCKS.flatMap((block) => block.lines ?? block).map(({ excuse }) => excuse);
  assert.deepEqual(
    NOT_RUN.filter((entry) => !used.includes(entry)),
    [],
  );
});

it('a line keeps no outside address or path, and one with an unknown program is refused', () => {
  const rewrite = (line) => localise(line, { collector: 'COLLECTOR', receiver: 'RECEIVER' });
  assert.equal(
    rewrite(
      'A=https://a.example/x loopscope export --endpoint=http://127.0.0.1:8428/y --state /var/lib/s.json',
    ),
    'A=RECEIVER/x loopscope export --endpoint=RECEIVER/y --state s.json',
  );
  assert.equal(
    rewrite('loopscope serve --store https://a.example:8443/db'),
    'loopscope serve --listen 127.0.0.1:0 --store clickhouse.db',
  );
  for (const line of ['wget a.example', 'curl a.example', 'loopscope report | mail a@a.example']) {
    assert.throws(() => rewrite(line), /neither run here nor listed/);
  }
});
