// Parses JavaScript and TypeScript, and walks the tree.
const { parse } = require('@babel/parser');
const { VISITOR_KEYS } = require('@babel/types');

/** @typedef {import('@babel/types').Node} Node */

/**
 * Throws a `SyntaxError` for text that is no script.
 * @param {string} code
 * @param {string} path Its extension chooses the syntax.
 */
function parseScript(code, path) {
  /** @type {import('@babel/parser').ParserPlugin[]} */
  const plugins = ['decorators', 'decoratorAutoAccessors', 'deprecatedImportAssert'];
  if (/\.[cm]?tsx?$/.test(path)) plugins.push('typescript');
  // In a `.ts` file, `<T>value` is a cast.
  if (!/\.[cm]?ts$/.test(path)) plugins.push('jsx');
  return parse(code, {
    sourceType: 'unambiguous',
    plugins,
    createParenthesizedExpressions: true,
    // What is merely not allowed, such as a `return` at the top, is for the bundler to judge.
    errorRecovery: true,
  }).program;
}

/**
 * @param {Node} node
 * @returns {Node[]}
 */
function childrenOf(node) {
  const fields = /** @type {Record<string, Node | Node[]>} */ (/** @type {unknown} */ (node));
  return (VISITOR_KEYS[node.type] ?? []).flatMap((key) => fields[key]).filter(Boolean);
}

/** @param {Node} node */
const startOf = (node) => /** @type {number} */ (node.start);
/** @param {Node} node */
const endOf = (node) => /** @type {number} */ (node.end);

module.exports = { parseScript, childrenOf, startOf, endOf };
