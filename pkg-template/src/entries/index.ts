// `loopscope`: WebAssembly where it works, else the JavaScript translation.
import { loadJs } from '../engine/load-js.js';
import { loadWasm } from '../engine/load-wasm.js';
import { startWith } from '../start.js';
import type { Options, Probe } from '../types.js';

export { httpSink, type HttpSinkOptions } from '../sinks/http.js';
export * from '../types.js';

/** Starts measuring. Returns at once and never throws. */
export function start(options: Options): Probe {
  return startWith([loadWasm, loadJs], options);
}
