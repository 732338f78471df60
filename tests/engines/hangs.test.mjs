// Timed callbacks, which are all the evidence that an old engine has, through the collector to
// `loopscope hangs`.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { startFleet } from '../fleet/support.mjs';
import { ENGINES } from './engines.mjs';
import { visitOverHttp } from './visit.mjs';

for (const { name: engine } of ENGINES) {
  it(`${engine} names two planted functions, weighted as the page timed them`, async (t) => {
    const { facts, errors, summaries } = await visitOverHttp(engine, 'hangs.html');
    assert.deepEqual([errors, facts.isRestored, facts.addedNames.filter(isOurs)], [[], true, []]);
    const fleet = await startFleet();
    t.after(() => fleet.close());
    await fleet.post(summaries);
    t.diagnostic(`the page logged ${JSON.stringify(facts.tookMs)}\n${fleet.run('hangs')}`);
    const { signatures } = JSON.parse(fleet.run('hangs', '--format', 'json'));
    ['sortCatalog', 'decodePosters']
      .slice(0, facts.timesListeners ? 2 : 1)
      .forEach((name, place) => {
        assert.equal(signatures[place].name, name);
        assert.ok(Math.abs(signatures[place].blockedMs / facts.tookMs[name] - 1) < 0.15, name);
      });
  });
}

function isOurs(name) {
  return /Timeout|Interval|AnimationFrame|EventListener/.test(name);
}
