// Checkpoints change nothing that a program does, with or without a runtime to answer them.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { createContext, runInContext } from 'node:vm';
import { addCheckpoints, fromBundler, fromRoot, fromTests } from './support/packages.mjs';
import { randomProgram } from './support/programs.mjs';

const { parse } = fromRoot('acorn');
const { eachMapping, TraceMap } = fromTests('@jridgewell/trace-mapping');
const { listFunctions } = fromBundler('./src/function-names.js');

const SEEDS = 300;
const HELPERS = `
  var count = 0, lines = [];
  function log(value) {
    var shown = typeof value === 'object' ? JSON.stringify(value) : value;
    lines.push(typeof value === 'function' ? '' : shown);
    return value;
  }
  function fail() { throw 'failed'; }
  function later(promise) { promise.then(log, log); }
  async function drain(items) { for await (const item of items) log(item); }`;

const instrument = (code, path = 'app.js') => addCheckpoints(code, path)?.code ?? code;
const [page, worker] = [createContext(), createContext()];

/** What it logs, in order. `fromText` runs a function's text in a realm that has no runtime. */
async function behaviourOf(program, runtime) {
  page.__lscp = runtime;
  page.fromText = worker.fromText = (work) => runInContext(`(${work})`, worker)();
  for (const realm of [page, worker]) runInContext(HELPERS, realm);
  runInContext(`try { later(Promise.resolve(${program}())) } catch (error) { log(error) }`, page);
  await nextTask();
  return JSON.stringify([page.lines, worker.lines]);
}

for (const isEs5 of [true, false]) {
  it(`keeps what ${SEEDS} random ${isEs5 ? 'ES5' : 'modern'} programs do`, async () => {
    const hits = { enter: 0, leave: 0, loop: 0 };
    const runtime = () => (hits.enter++, () => void hits.leave++);
    runtime.loop = () => void hits.loop++;
    for (let seed = 0; seed < SEEDS; seed++) {
      const program = randomProgram(seed, isEs5);
      const instrumented = instrument(program);
      parse(instrumented, { ecmaVersion: isEs5 ? 5 : 2022 });
      const expected = await behaviourOf(program);
      const message = `seed ${seed}:\n${program}\n\n${instrumented}`;
      assert.doesNotMatch(expected, /ReferenceError/, message);
      assert.equal(await behaviourOf(instrumented), expected, message);
      assert.equal(await behaviourOf(instrumented, runtime), expected, message);
    }
    assert.ok(Math.min(...Object.values(hits)) > 20, JSON.stringify(hits));
  });
}

it('maps every word of a program to where it was, and keeps its lines', () => {
  for (let seed = 0; seed < 50; seed++) {
    const program = `/* 📺 */ log(() => log(0));\r\n${randomProgram(seed, false)}`;
    const { code, map } = addCheckpoints(program, 'app.js');
    const [before, after] = [program.split('\n'), code.split('\n')];
    assert.equal(after.length, before.length);
    let mappedLogs = 0;
    eachMapping(new TraceMap(map), (at) => {
      if (!after[at.generatedLine - 1].startsWith('log', at.generatedColumn)) return;
      assert.ok(before[at.originalLine - 1].startsWith('log', at.originalColumn), `seed ${seed}`);
      mappedLogs++;
    });
    assert.equal(mappedLogs, program.match(/log/g).length);
  }
});

it('leaves alone what cannot be slow, asm.js, with blocks and its own output', () => {
  for (const code of [
    'const add = (a, b) => a + b, curry = (a) => (b) => a + b;',
    'function Module() { "use asm"; function f() { while (1) {} } return { f: f }; }',
    'with (scope) { var f = function () { return g(); }; }',
    instrument('function f() { return g(); }'),
  ]) {
    assert.equal(addCheckpoints(code, 'app.js'), undefined, code);
  }
});

it('keeps a pure annotation next to its call', () => {
  const code = 'const f = () => /* @__PURE__ */ g(); function h() { return /*#__PURE__*/ g() }';
  assert.equal(instrument(code).match(/__PURE__ ?\*\/ g\(\)/g).length, 2);
});

it('reads TypeScript, JSX and decorators', () => {
  const { transformSync } = fromBundler('esbuild');
  for (const [loader, code] of [
    ['ts', 'class A { constructor(private a: number) { f(<string>a); } @log m(): void { g(); } }'],
    ['ts', 'function f(a: string): void; function f(a) { return g(a) as Item satisfies Item; }'],
    ['tsx', 'const Row = <T,>(row: T): Element => <div onClick={() => open(row)} />;'],
  ]) {
    assert.match(transformSync(instrument(code, `app.${loader}`), { loader }).code, /__lscp\(/);
  }
});

it('names functions as their author would', () => {
  const code = `
    export function Grid() { useEffect(() => { rows.map(function () {}); }); return () => {}; }
    const Row = memo((props) => <a onClick={() => {}} />);
    class Player { play() {} #seek = () => {}; }
    Store.prototype.load = function () {};
    export default { hooks: { ready() {} }, 'on-key': (() => {}) as Handler };
    (function () {})();`;
  assert.deepEqual(
    listFunctions(code, 'app.tsx').map((range) => range[4]),
    [
      ...['Grid', 'useEffect callback in Grid', 'map callback in Grid', 'function in Grid'],
      ...['Row', 'onClick', 'Player.play', 'Player.#seek', 'load', 'ready', 'on-key', ''],
    ],
  );
  assert.equal(listFunctions('<template>{{ a }</template', 'App.vue'), null);
});
