import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const SOURCE = 'pkg-template/src';
const TIMERS = [
  'setTimeout',
  'setInterval',
  'clearTimeout',
  'requestAnimationFrame',
  'performance',
];

export default [
  { ignores: ['**/dist/', 'build/', 'target/'] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({
    ...config,
    files: ['**/*.ts', '**/*.tsx'],
  })),
  { rules: { eqeqeq: 'error' } },
  { files: ['**/*.mjs', '**/*.cjs'], languageOptions: { globals: globals.node } },
  {
    files: ['bundler/**/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: globals.node },
  },
  // Tests hold functions that run in the page.
  {
    files: ['tests/**', 'bench/**', 'examples/**'],
    languageOptions: { globals: { ...globals.browser, Loopscope: 'readonly' } },
  },
  { files: ['fleet/src/**/*.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['bench/device/in-page/**'],
    languageOptions: { globals: { BOOMR: 'readonly', DD_LOGS: 'readonly', hdr: 'readonly' } },
  },
  { files: ['www/**/*.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['tests/engines/**/*.js', 'tests/bundler/pages/*.js'],
    languageOptions: {
      ecmaVersion: 5,
      sourceType: 'script',
      globals: { ...globals.browser, Loopscope: 'readonly' },
    },
  },
  {
    files: [`${SOURCE}/**/*.ts`],
    rules: {
      'no-restricted-globals': [
        'error',
        ...TIMERS.map((name) => ({ name, message: 'clock.ts owns time.' })),
      ],
    },
  },
  {
    files: [`${SOURCE}/**/*.ts`],
    // The overlay only compares its own rows, and sends and stores nothing.
    ignores: [`${SOURCE}/json.ts`, `${SOURCE}/overlay/panel.ts`],
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'JSON', property: 'stringify', message: 'Old libraries break it: use toJson.' },
      ],
    },
  },
  {
    // Imports run one way, so that a further import never pulls in the core or an engine.
    files: [
      `${SOURCE}/{sinks,hangs,testing,memory,page,context,interactions,playback,overlay,compat,identity,delivery}/**/*.ts`,
    ],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: ['**/engine/*', '**/entries/*', '**/session.js', '**/start.js'] },
      ],
    },
  },
];
