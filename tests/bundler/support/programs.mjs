// Makes random programs that log what they do, out of the syntax that checkpoints are put into.
import { seededRandom } from '../../support/simulated-page.mjs';

/** With `isEs5` it uses no later syntax. The program's value is its `main` function. */
export function randomProgram(seed, isEs5) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const modern = (...choices) => (isEs5 ? [] : choices);
  let names = 0;
  /** Half of the statements rely on automatic semicolons. */
  const end = () => pick([';', '\n', ' // note\n', '; /* note */ ']);

  function functionOf(depth, kind = {}) {
    const scope = { ...kind, depth: depth - 1, labels: [] };
    const prologue = kind.hasDefaults ? '' : pick(['', '', '"use strict";', "'use strict'\n"]);
    const reportsMode = 'log(function () { return typeof this }());';
    const body = `{${prologue}${pick(['', reportsMode])}${statements(scope)}}`;
    return { body, value: () => expression(scope) };
  }

  function expression(scope) {
    const leaves = [() => `log(${names++})`, () => `${names++}`, () => 'count++', () => '"text"'];
    if (scope.depth <= 0) return pick(leaves)();
    const inner = () => expression({ ...scope, depth: scope.depth - 1 });
    const plain = () => functionOf(scope.depth);
    const generator = (isAsync) => functionOf(scope.depth, { canYield: true, canAwait: isAsync });
    const withDefaults = () => functionOf(scope.depth, { hasDefaults: true });
    const async = () => functionOf(scope.depth, { canAwait: true });
    return pick([
      ...leaves,
      () => `log(${inner()}, ${inner()})`,
      () => `/* @__PURE__ */ log(${inner()})`,
      () => `log((${inner()}, ${inner()}))`,
      () => `log(1) && (${inner()})`,
      () => `log(function () ${plain().body}())`,
      () => `log({ get value() ${plain().body} }.value)`,
      () => `log(function () { log(0); return function () { log(1) } }().name)`,
      () => `fromText(function () ${plain().body})`,
      () => 'fail()',
      ...modern(
        () => `log((() => ${plain().value()})())`,
        () => `log((() => ({ key: ${plain().value()} }))().key)`,
        () => `log((a => b => log(a, b))(1)(2))`,
        () => `log(((a = (() => log(3))()) => ${withDefaults().body})())`,
        () => `log((() => (log(1), class {}))().name)`,
        () => `log([...function* () ${generator(false).body}()])`,
        () => `later((async () => ${async().value()})())`,
        () => `later(async function () ${async().body}())`,
        () => `later(drain(async function* () ${generator(true).body}()))`,
        () => `log({ [${inner()}]() { return log(2) } })`,
        () => `log(new class extends Object { field = log(4); constructor() { super(); log(5) } })`,
        () => `fromText(() => ${plain().value()})`,
      ),
      ...(scope.canAwait
        ? [() => `await (${inner()})`, () => `await log(6)`, () => 'await Promise.reject(7)']
        : []),
      ...(scope.canYield
        ? [() => `log(yield)`, () => `log(yield ${inner()})`, () => `log(yield* [log(8), 9])`]
        : []),
    ])();
  }

  function statement(scope) {
    const value = () => expression(scope);
    const simple = [
      () => `${value()}${end()}`,
      () => `var v${names++} = ${value()}${end()}`,
      () => `if (log(count++ % 3) === 1) return ${value()}${end()}`,
      () => `if (count++ % 4 === 1) return${end()}`,
      () => `if (count % 5 === 1) return ${value()}, ${value()}; else log(0)${end()}`,
      // Without its semicolon, the next line would continue each of these.
      () => `if (count++ % 7 === 1) return count++\n(log)(10);`,
      ...(scope.canYield ? [() => 'yield\n[11].map(log);', () => `yield ${value()}${end()}`] : []),
      ...(scope.canAwait ? [() => 'log\nawait count++\n(log)(12);'] : []),
      ...scope.labels.map((label) => () => `${pick(['break', 'continue'])} ${label}${end()}`),
    ];
    if (scope.depth <= 0) return pick(simple)();
    const id = names++;
    const inner = { ...scope, depth: scope.depth - 1 };
    const inLoop = { ...inner, labels: [...scope.labels, `l${id}`] };
    const loopBody = () => pick([() => `{${statements(inLoop)}}`, () => `${value()}${end()}`])();
    const block = () => `{${statements(inner)}}`;
    return pick([
      ...simple,
      () => `l${id}: for (var i${id} = 0, j = ${value()}; i${id} < 2; i${id}++) ${loopBody()}`,
      () => `var i${id} = 0; l${id}: do ${loopBody()} while (i${id}++ < 1);`,
      () => `l${id}: for (var key in { a: 1 }) ${loopBody()}`,
      () => `for (var n = 0; n < 600; n++) count += 2${end()}`,
      () => `try ${block()} catch (error) { log(String(error)); ${statements(inner)} }`,
      () => `try ${block()} finally ${block()}`,
      () => `switch (count % 2) { case 0: ${statements(inner)} default: ${statements(inner)} }`,
      ...modern(() => `l${id}: for (const item of [1, 2]) ${loopBody()}`),
      ...(scope.canAwait ? [() => `l${id}: for await (const item of [1]) ${loopBody()}`] : []),
    ])();
  }

  function statements(scope) {
    return Array.from({ length: pick([1, 2, 3]) }, () => statement(scope)).join('');
  }

  const kind = { canAwait: !isEs5 };
  return `(${isEs5 ? '' : 'async '}function main() ${functionOf(4, kind).body})`;
}
