// The platforms for which the command is packed, named as bin/find-command.cjs names them.

/** What Node.js 20 itself needs, so the command runs wherever its launcher does. */
export const OLDEST_GLIBC = '2.28';

/**
 * @typedef {object} Platform
 * @property {string} target Rust's name for it.
 * @property {string} os
 * @property {string} cpu
 * @property {'glibc' | 'musl'} [libc]
 */

/** @type {Record<string, Platform>} */
export const PLATFORMS = {
  'darwin-arm64': { target: 'aarch64-apple-darwin', os: 'darwin', cpu: 'arm64' },
  'darwin-x64': { target: 'x86_64-apple-darwin', os: 'darwin', cpu: 'x64' },
  'linux-arm64': { target: 'aarch64-unknown-linux-gnu', os: 'linux', cpu: 'arm64', libc: 'glibc' },
  'linux-arm64-musl': {
    target: 'aarch64-unknown-linux-musl',
    os: 'linux',
    cpu: 'arm64',
    libc: 'musl',
  },
  'linux-x64': { target: 'x86_64-unknown-linux-gnu', os: 'linux', cpu: 'x64', libc: 'glibc' },
  'linux-x64-musl': { target: 'x86_64-unknown-linux-musl', os: 'linux', cpu: 'x64', libc: 'musl' },
  'win32-x64': { target: 'x86_64-pc-windows-gnu', os: 'win32', cpu: 'x64' },
};

/** @param {string} platform */
export const programName = (platform) =>
  PLATFORMS[platform].os === 'win32' ? 'loopscope.exe' : 'loopscope';
