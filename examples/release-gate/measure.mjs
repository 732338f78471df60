// One run of one build: a fresh page, and so a session of its own.
const CPU_SLOWDOWN = 4;
const RUN_MS = 2500;
const REST_MS = 50;

export async function measure(browser, collector, build) {
  const page = await browser.newPage({ viewport: { width: 960, height: 540 } });
  const query = new URLSearchParams({ build, collector });
  await page.goto(new URL(`app.html?${query}`, import.meta.url).href);
  await page.evaluate(() => new Promise((resolve) => window.probe.ready(resolve)));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: CPU_SLOWDOWN });
  await page.evaluate(
    async ([runMs, restMs]) => {
      // The label keeps the page's loading out of the comparison.
      window.probe.setContext({ phase: 'measured' });
      for (const end = Date.now() + runMs; Date.now() < end;) {
        window.showRows();
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
      await new Promise((resolve) => window.probe.stop(resolve));
    },
    [RUN_MS, REST_MS],
  );
  await page.close();
}
