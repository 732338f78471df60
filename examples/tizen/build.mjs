// Puts the app and the probe's script into dist/, and fills in the endpoint.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

if (!URL.canParse(process.env.LOOPSCOPE_URL)) {
  console.error('Set LOOPSCOPE_URL to the URL that receives summaries.');
  process.exit(1);
}
const url = new URL(process.env.LOOPSCOPE_URL);

function fillIn(path, placeholder, text) {
  writeFileSync(path, readFileSync(path, 'utf8').split(placeholder).join(text));
}

rmSync('dist', { recursive: true, force: true });
cpSync('app', 'dist', { recursive: true });
cpSync(
  createRequire(import.meta.url).resolve('loopscope/dist/loopscope.min.js'),
  'dist/loopscope.min.js',
);
fillIn('dist/main.js', "'%LOOPSCOPE_URL%'", JSON.stringify(url.href));
fillIn('dist/config.xml', '%LOOPSCOPE_ORIGIN%', url.origin);
