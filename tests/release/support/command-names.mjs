// Lists the names that a script or a client of the command can depend on.
import assert from 'node:assert/strict';
import { fieldsOf } from './fixtures.mjs';
import { readMetrics } from './outputs.mjs';

const LAST_DAY = '--since 2025-10-21 --until 2025-10-22 --interval 1d';
const JSON_ANSWERS = [
  'report --by app',
  'memory --by app',
  'hangs --app synthetic-tv --version 2.10.0',
  'insights --where app=sports',
  'compare app=news,version=1.0.0 app=news,version=1.1.0 --signal lag --stat p90',
  'tiers',
  `export --by model ${LAST_DAY}`,
];
/** Which of these an answer has is a verdict. The OpenAPI document holds them to their names. */
const VERDICT_FIELDS = /(population|models|chipsets)\.|tooLittleData\[|\.also\b/;

/** Spellings that the help does not list. */
const ALIASES = [
  'insights --where app=news --format table',
  'hangs --app synthetic-tv --format text',
  'compare app=news,version=1.0.0 app=news,version=1.1.0 --format md',
  `export ${LAST_DAY} --format json --temporality lowmemory`,
];

const ADDRESSES = [
  '/?signal=lag&latest=1.1.0&alike=screen&where=app%3Dnews&since=2025-10-01&until=2025-11-01',
  '/distributions?by=model&only=Model+A&signal=task&sort=p50&min-sessions=2&limit=5&scale=linear',
  '/sides?signal=lag&where=app%3Dnews&before=version%3D1.0.0&after=version%3D1.1.0',
  '/sides?signal=lag&where=app%3Dnews&split=2025-10-16',
  '/resources?where=app%3Dsynthetic-tv',
  '/hangs?app=synthetic-tv&version=2.10.0',
  '/style.css',
  '/healthz',
  '/readyz',
  '/metrics',
  '/v1/openapi.json',
  '/v1/apps',
  '/v1/apps/news/metrics?filter[metricType]=lag,hangRate&filter[deviceType]=all_devices&limit=5',
  '/v1/apps/news/versions/1.0.0/metrics',
  '/v1/apps/synthetic-tv/versions/2.10.0/diagnosticSignatures?limit=5',
  '/v1/insights?signal=lag&budget=p90+under+100+ms&where=app%3Dnews',
  '/v1/resources',
  '/v1/memory?by=version',
  '/v1/report?by=model&signal=lag&sort=key&min-sessions=2&limit=5',
];

/** Each flag of a help text, with each value that it lists, as `--format json`. */
function flagsIn(help) {
  return help
    .split(/\n(?= +-)/)
    .slice(1)
    .flatMap((entry) => {
      const spellings = /^ +((?:-\w, )?--[\w-]+)/.exec(entry)?.[1].split(', ') ?? [];
      const values = /\[possible\s+values:([^\]]+)\]/.exec(entry)?.[1].split(',') ?? [];
      const variables = /\[env:\s+(\w+)/.exec(entry)?.slice(1) ?? [];
      const uses = [...values, ...variables].map((word) => `${spellings.at(-1)} ${word.trim()}`);
      return [...spellings, ...uses];
    });
}

export async function listFlags(command) {
  const help = await command.run(['-h']);
  const section = /^Commands:\n([^]*?)\n\n/m.exec(help)[1];
  const flags = { loopscope: flagsIn(help) };
  for (const [, name] of section.matchAll(/^ {2}(?!help)([a-z-]+)/gm)) {
    flags[name] = flagsIn(await command.run([name, '-h']));
  }
  return flags;
}

/** The JSON fields, CSV columns and metric names that the command prints. */
export async function listOutputFields(command, store, summariesFile) {
  async function print(...args) {
    const { code, stdout, stderr } = await command.attempt([...args, '--store', store]);
    // `compare` exits with 1 for a regression.
    assert.ok(code === 0 || (code === 1 && args[0] === 'compare'), `${args.join(' ')}: ${stderr}`);
    return stdout;
  }
  const printJson = async (...args) => JSON.parse(await print(...args, '--format', 'json'));
  const namesIn = (answer) => fieldsOf(answer).filter((path) => !VERDICT_FIELDS.test(path));

  const fields = {};
  for (const line of JSON_ANSWERS) fields[line] = namesIn(await printJson(...line.split(' ')));
  for (const line of ALIASES) await print(...line.split(' '));

  const hangs = 'hangs --app synthetic-tv --version 2.10.0'.split(' ');
  const { signatures } = await printJson(...hangs);
  fields['hangs SIGNATURE'] = namesIn(await printJson(...hangs, signatures[0].id));
  fields.import = namesIn(await printJson('import', summariesFile));
  fields.copy = namesIn(await command.json(['copy', store, '--store', `${store}.copy`]));

  const csv = await print('report', '--by', 'app', '--format', 'csv');
  fields['report --format csv'] = csv.split(/\r?\n/)[0].split(',');
  const scrape = await print('export', ...LAST_DAY.split(' '), '--format', 'prometheus');
  fields['export --format prometheus'] = metricNames(scrape);
  return fields;
}

function metricNames(page) {
  return [...new Set(Object.keys(readMetrics(page)).map((series) => series.split('{')[0]))];
}

/** The paths of the fields that `schema` describes. `within` holds the references on the way. */
function schemaFields(document, schema, path = '', within = []) {
  const descend = (inner, innerPath, chain = within) =>
    inner && typeof inner === 'object' ? schemaFields(document, inner, innerPath, chain) : [];
  if (schema.$ref) {
    if (within.includes(schema.$ref)) return [];
    return descend(resolve(document, schema), path, [...within, schema.$ref]);
  }
  const parts = [schema.allOf, schema.oneOf, schema.anyOf].flat();
  return [
    ...parts.flatMap((part) => descend(part, path)),
    ...descend(schema.items, `${path}[]`),
    ...descend(schema.additionalProperties, `${path}.*`),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => [
      `${path}.${name}`,
      ...descend(inner, `${path}.${name}`),
    ]),
  ];
}

function resolve(document, node) {
  const steps = node.$ref?.split('/').slice(1);
  return steps ? steps.reduce((parent, step) => parent[step], document) : node;
}

/** The parameters of each operation, and the fields of its answer. */
function documentedNames(document) {
  const names = {};
  for (const [path, { parameters: shared = [], ...methods }] of Object.entries(document.paths)) {
    for (const [method, { parameters = [], responses }] of Object.entries(methods)) {
      const answer = resolve(document, responses[200] ?? {}).content?.['application/json'];
      names[`${method.toUpperCase()} ${path}`] = [
        ...[...shared, ...parameters].map((parameter) => `?${resolve(document, parameter).name}`),
        ...new Set(schemaFields(document, answer?.schema ?? {})),
      ];
    }
  }
  return names;
}

/** What `serve` answers, at the usual addresses and at `links`. */
export function listRoutes(command, store, { links, summary }) {
  return command.whileListening(['serve', '--store', store], async (origin) => {
    const answers = [];
    for (const address of [...ADDRESSES, ...links]) {
      const response = await fetch(origin + address);
      const body = await response.text();
      assert.equal(response.status, 200, `${address}: ${body}`);
      answers.push(`${address} ${response.headers.get('content-type').split(';')[0]}`);
    }
    const body = JSON.stringify([summary, { v: 1 }]);
    const reply = await fetch(`${origin}/v1/summaries`, { method: 'POST', body });
    return {
      answers,
      'a post': fieldsOf(await reply.json()),
      metrics: metricNames(await (await fetch(`${origin}/metrics`)).text()),
      ...documentedNames(await (await fetch(`${origin}/v1/openapi.json`)).json()),
    };
  });
}
