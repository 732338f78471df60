// Boot on the oldest engines. The browser suite has current Chromium.
import assert from 'node:assert/strict';
import test from 'node:test';
import { mergedHistogram } from '../support/summary.mjs';
import { ENGINES } from './engines.mjs';
import { visitOverHttp } from './visit.mjs';

const OLDEST = ['webkit538', 'chromium53', 'chromium65'];

for (const { name } of ENGINES.filter(({ name }) => OLDEST.includes(name))) {
  test(`${name} reads a boot of 2 s as at least 1.7 s`, async (t) => {
    const { summaries, facts, errors } = await visitOverHttp(name, 'boot.html');
    const longestMs = mergedHistogram(summaries, 'lag', { boot: 'true' }).maxValue / 1000;
    t.diagnostic(`${longestMs} ms`);
    assert.ok(longestMs >= 1700 && longestMs <= facts.untilReadyMs * 1.01 + 5, `${longestMs} ms`);
    assert.deepEqual(errors, []);
  });
}
