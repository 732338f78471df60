// The probe of "Tracking the Untrackable": once a minute, time a `setTimeout` with no delay and log
// it to Datadog.

/**
 * @param {import('./types.js').Settings} settings
 * @returns {import('./types.js').Handle}
 */
export function beginArticleProbe({ url, sampleIntervalMs = 60_000 }) {
  /** The SDK drops the logs of a minute beyond 3,000. */
  const isTooDenseForSdk = sampleIntervalMs < 20;
  /** @type {object[]} */
  const unsent = [];
  let screen = 'home';

  function sample() {
    const start = performance.now();
    setTimeout(() => {
      const fields = { responseTimeMs: performance.now() - start, screen };
      if (isTooDenseForSdk) unsent.push(fields);
      else DD_LOGS.logger.info('perf', fields);
    });
  }
  function sendUnsent() {
    void fetch(url, {
      method: 'POST',
      body: unsent.map((fields) => JSON.stringify(fields)).join('\n'),
    });
  }

  if (!isTooDenseForSdk) {
    DD_LOGS.init({
      clientToken: 'pub0',
      proxy: url,
      service: 'tv-app',
      version: '2.4.0',
      forwardErrorsToLogs: false,
      telemetrySampleRate: 0,
    });
  }
  setInterval(sample, sampleIntervalMs);
  // The SDK cannot be told to send. It does so by itself within 30 s.
  return { report: isTooDenseForSdk ? sendUnsent : sample, visit: (next) => void (screen = next) };
}
