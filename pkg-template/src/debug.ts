// The log that the `debug` option turns on.
import { createOutput, PREFIX } from './errors.js';

export type Log = (message: string) => void;

/** `undefined` when it is off, so that `log?.(...)` builds no text. */
export function createLog(debug: unknown): Log | undefined {
  if (!debug) return undefined;
  const output = createOutput(debug, 'log');
  return (message) => output(PREFIX + message);
}
