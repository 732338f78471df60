// When `overlay()` redraws, on a simulated clock. The `browser` suite checks what it shows.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { PluginPage } from '../support/plugin-page.mjs';

it('redraws each second while something happens, and once a minute on an idle page', async () => {
  const page = new PluginPage(['overlay']);
  page.window.document.createElement = () => ({ style: {}, setAttribute() {} });
  const plugin = page.window.Loopscope.overlay();
  let redraws = 0;
  // Each redraw takes one snapshot.
  const counted = (host) => ({ ...host, snapshot: () => (redraws++, host.snapshot()) });
  const attach = (host) => plugin.attach(counted(host));
  const { finish } = await page.runWith([{ ...plugin, attach, close() {} }]);
  async function redrawsIn(ms) {
    redraws = 0;
    await page.idle(ms);
    return redraws;
  }

  assert.equal(await redrawsIn(10_000), 10);
  await page.idle(120_000);
  assert.equal(await redrawsIn(600_000), 10);
  page.press();
  assert.equal(await redrawsIn(5000), 5);
  await finish();
  assert.deepEqual([page.listeners, page.pending], [[], []]);
});
