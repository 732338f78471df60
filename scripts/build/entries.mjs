// What the package exports, and what each script may weigh.

const KB = 1000;

/** @type {{ name: string, script: string, gzipBudget: number }[]} */
export const ENTRIES = [
  { name: 'index', script: 'loopscope.min.js', gzipBudget: 36 * KB },
  { name: 'wasm', script: 'loopscope.wasm.min.js', gzipBudget: 22 * KB },
  { name: 'es5', script: 'loopscope.es5.min.js', gzipBudget: 24 * KB },
  { name: 'memory', script: 'loopscope.memory.min.js', gzipBudget: 3 * KB },
  { name: 'hangs', script: 'loopscope.hangs.min.js', gzipBudget: 7 * KB },
  ...[
    'datadog',
    'mixpanel',
    'mux',
    'otlp',
    'testing',
    'context',
    'interactions',
    'playback',
    'overlay',
  ].map((name) => ({
    name,
    script: `loopscope.${name}.min.js`,
    gzipBudget: 3 * KB,
  })),
];
