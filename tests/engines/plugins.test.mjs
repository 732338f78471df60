// The plugins that measure what a viewer feels, against the page's own log.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { timingsIn } from '../support/plugin-page.mjs';
import { ENGINES } from './engines.mjs';
import { visitOverHttp } from './visit.mjs';

for (const { name: engine } of ENGINES) {
  it(`${engine} labels and times a screen change and a video, and shows them`, async (t) => {
    const { facts, errors, summaries } = await visitOverHttp(engine, 'plugins.html');
    assert.deepEqual([errors, facts.isClean], [[], true]);
    const timings = timingsIn(summaries);
    const truthsMs = {
      'screen-change': facts.screenMs,
      'key-to-screen': facts.screenMs,
      'video-start': facts.startMs,
      rebuffer: facts.rebufferMs,
    };
    for (const [name, truthMs] of Object.entries(truthsMs)) {
      t.diagnostic(`${name}: the page logged ${truthMs} ms, and the probe ${timings[name]}`);
      assert.equal(timings[name]?.length, 1, name);
      assert.ok(Math.abs(timings[name][0] / truthMs - 1) <= 0.15, name);
    }
    assert.ok(timings['navigation-frame'].length > 0);
    const slices = summaries.flatMap((summary) => summary.slices);
    const { context } = slices.find(({ signals }) => signals['timing.screen-change']);
    assert.deepEqual([context.screen, context.playback], ['/series/:id', 'playing']);
    assert.match(facts.overlay, /running.*\/series\/:id.*lag\d/);
  });
}
