// The log that the `debug` option turns on.
import { quietly } from './errors.js';

export type Log = (message: string) => void;

/** `undefined` when it is off, so that `log?.(...)` builds no text. */
export function createLog(debug: unknown): Log | undefined {
  if (!debug) return undefined;
  let isLogging = false;
  return (message) => {
    // The app's function may call the probe, which may log.
    if (isLogging) return;
    isLogging = true;
    const line = 'Loopscope: ' + message;
    quietly(() => (typeof debug === 'function' ? debug(line) : console.log(line)));
    isLogging = false;
  };
}
