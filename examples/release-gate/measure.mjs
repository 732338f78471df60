// One run of one build: a fresh page, and so a session of its own.
const CPU_SLOWDOWN = 4;
const RUN_MS = 2500;

/** Runs in the page before the demo starts its probe. A real app would set `app.build` from its bundler. */
function labelBuild(build) {
  const { start } = Loopscope;
  window.Loopscope = {
    ...Loopscope,
    start: (options) => (window.probe = start({ ...options, app: { ...options.app, build } })),
  };
}

export async function measure(browser, url, build) {
  const page = await browser.newPage({ viewport: { width: 960, height: 540 } });
  await page.route('**/settings.js', async (route) => {
    const settings = await (await route.fetch()).text();
    await route.fulfill({
      contentType: 'text/javascript',
      body: `${settings}(${labelBuild})(${JSON.stringify(build.name)});`,
    });
  });
  await page.goto(url);
  await page.evaluate(() => new Promise((resolve) => window.probe.ready(resolve)));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: CPU_SLOWDOWN });
  await page.evaluate(
    async ([level, runMs]) => {
      // The label keeps the page's loading out of the comparison.
      window.probe.setContext({ phase: 'measured' });
      window.load.set(level);
      await new Promise((resolve) => setTimeout(resolve, runMs));
      window.load.set(window.load.LEVELS[0]);
      await new Promise((resolve) => window.probe.stop(resolve));
    },
    [build.load, RUN_MS],
  );
  await page.close();
}
