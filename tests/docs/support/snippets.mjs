// Sorts every fenced block and shell line by how it is checked, or by why it is not run.
import { PAGES } from './pages.mjs';

/** Each is matched against a shell line, or against a whole block of another kind. */
export const NOT_RUN = [
  {
    match: /^(\w+=\S+ )*npm /,
    why: 'it installs or builds; the `package` and `demo` suites do that',
  },

  {
    match: /^node (--test|examples\/|bench\/)/,
    why: 'it is another suite, or takes a browser and minutes',
  },
  {
    match: /^for .* clickhouse-client /,
    why: 'it needs a cluster; the `clickhouse` suite makes one',
  },
  { match: /^<remote_servers>/, why: 'it needs a cluster; the `clickhouse` suite makes one' },
  { match: /^docker compose /, why: 'it needs a container engine; see the `export` suite' },
  { match: /^limit_req_zone /, why: 'the `export` suite runs it in nginx' },
  { match: /^location \/loopscope/, why: 'the `export` suite runs it in nginx' },
  { match: /^\/\/ vite\.config\.js/, why: 'the `bundler` suite runs it in Vite' },
  { match: /^\[Unit\]/, why: 'it needs systemd' },
  { match: /^Loopscope: loading/, why: 'it is output' },
];

const KINDS = {
  sh: 'shell',
  js: 'script',
  html: 'script',
  json: 'json',
  csv: 'csv',
  promql: 'promql',
};

function kindOf({ language, code }) {
  if (language) return KINDS[language];
  if (code.startsWith('$ ')) return 'shell';
  return code.startsWith('GET /') ? 'routes' : undefined;
}

const excuseFor = (code) => NOT_RUN.find(({ match }) => match.test(code));

/** A shell block's commands. A blank line starts another `alternative`, which does not build on the one before. */
function linesOf({ language, code }) {
  const typed = language ? code : code.match(/(?<=^\$ ).*/gm).join('\n');
  return typed.split('\n\n').flatMap((paragraph, alternative) =>
    paragraph
      .replace(/\\\n\s*/g, '')
      .split('\n')
      .map((line) => line.replace(/(^|\s)#.*/, '').trim())
      // The command is on the tests' PATH already.
      .map((line) => line.replace(/\bnpx (?=loopscope )/, ''))
      .filter(Boolean)
      .map((line) => ({ code: line, alternative, excuse: excuseFor(line) })),
  );
}

/** tests/package/tutorial.test.mjs runs every block of the tutorial. */
const SNIPPET_PAGES = PAGES.filter(({ path }) => path !== 'docs/tutorial.md');

export const BLOCKS = SNIPPET_PAGES.flatMap((page) => page.blocks).map((block) => {
  const kind = kindOf(block);
  return kind === 'shell'
    ? { ...block, kind, lines: linesOf(block) }
    : { ...block, kind, excuse: excuseFor(block.code) };
});

export const blocksOf = (kind) => BLOCKS.filter((block) => block.kind === kind && !block.excuse);
