// For `node --require`: adds checkpoints to the files of the package in the current folder, its
// tests too, and answers them with the real plugin.
const Module = require('node:module');
const { addCheckpoints } = require('../../../bundler/src/checkpoints.js');
const { hangs } = require('../../../dist/cjs/hangs.js');

globalThis.window = globalThis;
const plugin = hangs();
plugin.start({}, () => {});

let checkpoints = 0;
const enter = globalThis.__lscp;
globalThis.__lscp = Object.assign((site) => (checkpoints++, enter(site)), enter);
process.on('exit', () => console.error(`${checkpoints} checkpoints`));

const compile = Module.prototype._compile;
Module.prototype._compile = function (code, path) {
  const instrumented = path.startsWith(process.cwd()) && addCheckpoints(code, path);
  return compile.call(this, instrumented?.code ?? code, path);
};
