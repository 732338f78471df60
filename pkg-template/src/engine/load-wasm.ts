// Loads the engine as WebAssembly.
import { packed } from 'generated:binary';
import { bind } from 'generated:glue';
import type { Loader } from './types.js';
import { unpack } from './unpack.js';

export const loadWasm: Loader = (onLoad, onFailure) => {
  const glue = bind();
  // Never the synchronous API: before Chromium 115 it refuses a module above 4 KB.
  WebAssembly.instantiate(unpack(packed), glue.imports)
    .then((result) => onLoad(glue.attach(result.instance.exports), 'wasm'))
    .then(null, onFailure);
};
