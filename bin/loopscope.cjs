#!/usr/bin/env node
// Runs the `loopscope` command from this platform's npm package, as if it had been run directly.
'use strict';
const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { findCommand } = require('./find-command.cjs');

/** The command's own code for "could not do it". A release gate takes 1 for a regression. */
const EXIT_ERROR = 2;
const PARENT_CHECK_INTERVAL_MS = 200;

/** @param {unknown} error */
function fail(error) {
  console.error(`loopscope: ${error instanceof Error ? error.message : error}`);
  process.exit(EXIT_ERROR);
}

/** @param {string} command */
function launch(command) {
  const child = spawn(command, process.argv.slice(2), { stdio: 'inherit' });
  child.on('error', (error) => fail(`${command} could not be started: ${error.message}`));

  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    // Windows tells every process of the console itself, and `kill` there allows no clean exit.
    process.on(signal, () => process.platform === 'win32' || child.kill(signal));
  }

  // npx passes a signal only to the shell between it and this process, which leaves an orphan.
  if (process.env.npm_lifecycle_event === 'npx') {
    const parent = process.ppid;
    const check = setInterval(() => {
      if (process.ppid === parent) return;
      clearInterval(check);
      child.kill('SIGTERM');
    }, PARENT_CHECK_INTERVAL_MS).unref();
  }

  child.on('exit', (code, signal) => {
    if (!signal) process.exit(code);
    // The shell's code for it, in case Node.js ignores this signal, as it does SIGPIPE.
    process.exitCode = 128 + constants.signals[signal];
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

try {
  launch(findCommand());
} catch (error) {
  fail(error);
}
