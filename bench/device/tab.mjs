// One page in a process of its own, and the readings that can be taken of it.
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from './devtools.mjs';
import { startServer } from './server.mjs';

/**
 * Chromium throttles by making the thread spin, idle or not. So a throttled page needs a core to
 * itself.
 */
export const THROTTLED = 6;

/**
 * @typedef {object} Rig
 * @property {import('./devtools.mjs').Browser} browser
 * @property {import('./server.mjs').Server} server
 */
/** @typedef {Awaited<ReturnType<typeof openTab>>} Tab */

/**
 * Lends a browser and a server to `work`.
 * @param {(rig: Rig) => Promise<void>} work
 */
export async function withRig(work) {
  const server = await startServer();
  const browser = launchBrowser();
  try {
    console.log(`\n${(await browser.send('Browser.getVersion')).product}`);
    await work({ browser, server });
  } finally {
    server.close();
    await browser.close();
  }
}

/** @param {Rig} rig */
export async function openTab({ browser, server }) {
  const { browserContextId } = await browser.send('Target.createBrowserContext');
  const { targetId } = await browser.send('Target.createTarget', {
    url: 'about:blank',
    browserContextId,
  });
  const { sessionId } = await browser.send('Target.attachToTarget', { targetId, flatten: true });
  /** @type {(method: string, params?: object) => Promise<any>} */
  const send = (method, params) => browser.send(method, params, sessionId);

  /** @param {string} expression */
  async function evaluate(expression) {
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await send('Runtime.evaluate', options);
    if (exceptionDetails)
      throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  /**
   * Runs `code` in a task of the page's own, since the metrics leave out much of what DevTools
   * runs.
   * @param {string} code
   */
  const runTask = (code) =>
    evaluate(`new Promise((done) => setTimeout(() => { try { ${code} } finally { done() } }))`);

  await send('Page.navigate', { url: server.url });
  while (!(await evaluate('location.port && document.readyState === "complete"'))) await sleep(20);
  await send('Performance.enable', { timeDomain: 'threadTicks' });

  return {
    browser,
    send,
    evaluate,
    runTask,
    /**
     * Loads a contestant's library and starts it as `window[handle]`. Returns the list that its
     * uploads are added to.
     * @param {import('./contestants.mjs').Contestant} contestant
     * @param {Partial<import('./in-page/types.js').Settings>} [settings]
     */
    async enter({ library, begin, options }, settings, handle = 'contestant') {
      const { url, uploads } = server.openInbox();
      await evaluate(`new Promise((done, fail) => {
        const script = document.createElement('script');
        script.src = '${server.publish(library)}';
        script.onerror = fail;
        script.onload = () => {
          try {
            window.${handle} = (${begin})(${JSON.stringify({ url, ...settings })}, ${JSON.stringify(options)});
            done();
          } catch (error) {
            fail(error);
          }
        };
        document.head.append(script);
      })`);
      return uploads;
    },
    /** The processor time that the main thread's tasks have taken so far. */
    async taskMs() {
      /** @type {{ metrics: { name: string, value: number }[] }} */
      const { metrics } = await send('Performance.getMetrics');
      return 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN);
    },
    /** @param {number} rate */
    throttle: (rate) => send('Emulation.setCPUThrottlingRate', { rate }),
    close: () => browser.send('Target.disposeBrowserContext', { browserContextId }),
  };
}
