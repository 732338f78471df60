// Finds the `loopscope` program for this machine, or says why there is none.
'use strict';
const { accessSync, constants, readFileSync } = require('node:fs');
const { delimiter, join } = require('node:path');

const PROGRAM = process.platform === 'win32' ? 'loopscope.exe' : 'loopscope';
const BUILD_IT =
  'build it with `cargo install --locked --path fleet` in a checkout of Loopscope, ' +
  'and this launcher will find it on PATH';

/** Such as `darwin-arm64`, or `linux-x64-musl` on Alpine. */
function thisPlatform() {
  const platform = `${process.platform}-${process.arch}`;
  if (process.platform !== 'linux') return platform;
  const { header } = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (
    process.report.getReport()
  );
  return header.glibcVersionRuntime ? platform : `${platform}-musl`;
}

/** @param {string} name */
function inPackage(name) {
  try {
    return require.resolve(`${name}/bin/${PROGRAM}`);
  } catch {
    return undefined;
  }
}

/**
 * In an npm script this launcher hides a command that `cargo install` built, so it looks for one.
 * A script of that name is a launcher too, and running it would never end.
 */
function onPath() {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders
    .map((folder) => join(folder, PROGRAM))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return readFileSync(path).toString('latin1', 0, 2) !== '#!';
      } catch {
        return false;
      }
    });
}

/** @param {string} name of this platform's package */
function whyMissing(name) {
  /** @type {{ optionalDependencies?: Record<string, string> }} */
  const { optionalDependencies = {} } = JSON.parse(
    readFileSync(join(__dirname, '../package.json'), 'utf8'),
  );
  const offered = Object.keys(optionalDependencies).map((each) => each.split('/')[1]);
  if (name in optionalDependencies) {
    return (
      `the command is in the optional package ${name}, which is not installed. ` +
      'That happens with --omit=optional, and when node_modules comes from another platform. ' +
      `Run \`npm install --include=optional\`, or install the tarball of ${name}.`
    );
  }
  if (offered.length > 0) {
    const others = offered.join(', ');
    return `there is no prebuilt command for ${thisPlatform()}, only for ${others}: ${BUILD_IT}.`;
  }
  return (
    'this copy has no prebuilt command, because it came from git or `npm pack`. ' +
    `Install the tarballs that \`npm run pack\` makes, or ${BUILD_IT}.`
  );
}

function findCommand() {
  const name = `@loopscope/${thisPlatform()}`;
  const command = inPackage(name) ?? onPath();
  if (!command) throw new Error(whyMissing(name));
  return command;
}

module.exports = { findCommand, thisPlatform };
