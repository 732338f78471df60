// Installs browser engines and shows pages in them, for tests.
import { execFile, execFileSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const INSTALLER = fileURLToPath(new URL('install.sh', import.meta.url));
// Far more than any page needs: pages log "@exit" when they are done.
const PAGE_LIMIT_S = 60;

function installDirectory() {
  const { LOOPSCOPE_CACHE, XDG_CACHE_HOME } = process.env;
  return join(
    LOOPSCOPE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'loopscope'),
    'engines',
  );
}

/**
 * Installs whatever `engine` still lacks, saying so on stderr, and returns the path of its
 * launcher.
 */
function install(engine) {
  const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  return execFileSync(INSTALLER, [engine, installDirectory()], options).trim();
}

/** Shows `url` until the page logs "@exit", and returns the lines of its console. */
export function show(engine, url) {
  const launcher = install(engine);
  return new Promise((resolve, reject) => {
    execFile(launcher, [url, String(PAGE_LIMIT_S)], (error, stdout, stderr) => {
      const lines = stdout.split('\n');
      if (!error && lines.includes('@exit')) resolve(lines);
      else
        reject(
          new Error(
            `${engine} did not finish ${url} (exit code ${error?.code ?? 0}):\n${stdout}\n${stderr}`,
          ),
        );
    });
  });
}
