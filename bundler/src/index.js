// `loopscope-bundler`: adds checkpoints and debug ids to an app, in each of four bundlers.
const { esbuild } = require('./esbuild.js');
const { rollup, vite } = require('./rollup.js');
const { webpack } = require('./webpack.js');

module.exports = { vite, rollup, webpack, esbuild };
