// When `overlay()` redraws, on a simulated clock. The `browser` suite checks what it shows.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { PluginPage } from '../support/plugin-page.mjs';

it('redraws each second at first, once a minute when idle, and when the keys rest', async () => {
  const page = new PluginPage(['overlay']);
  page.window.document.createElement = () => ({ style: {}, setAttribute() {} });
  const plugin = page.window.Loopscope.overlay();
  let redraws = 0;
  // Each redraw takes one snapshot.
  const counted = (host) => ({ ...host, snapshot: () => (redraws++, host.snapshot()) });
  const attach = (host) => plugin.attach(counted(host));
  const { probe, finish } = await page.runWith([{ ...plugin, attach, close() {} }]);
  async function redrawsIn(ms) {
    redraws = 0;
    await page.idle(ms);
    return redraws;
  }

  assert.equal(await redrawsIn(10_000), 10);
  await page.idle(120_000);
  assert.equal(await redrawsIn(600_000), 10);
  page.press();
  assert.equal(await redrawsIn(1600), 1);

  async function redrawsInScroll(ms) {
    let total = 0;
    for (let left = ms; left > 0; left -= 250) total += (page.press(), await redrawsIn(250));
    return total;
  }
  assert.equal(await redrawsInScroll(25_000), 0);
  assert.equal(await redrawsInScroll(10_000), 1, 'keys that never rest');
  assert.equal(await redrawsIn(5000), 1);

  probe.setContext({ screen: 'details' });
  assert.equal(await redrawsIn(5000), 5);
  await finish();
  assert.deepEqual([page.listeners, page.pending], [[], []]);
});
