// Lists a source file's functions with their names, which a minifier would shorten or drop.
const { isFunction } = require('@babel/types');
const { childrenOf, parseScript } = require('./syntax.js');

/** @typedef {import('@babel/types').Node} Node */
/** @typedef {[number, number, number, number, string]} FunctionRange Lines and columns from 0. */

/** These leave the value inside them as it is. */
const TRANSPARENT = /^(Parenthesized|TSAs|TSSatisfies|TSNonNull)Expression$/;
/** `const Row = memo(() => ...)` is known as `Row`. */
const NAMING_WRAPPERS = /^(memo|forwardRef|useCallback|debounce|throttle)$/;

/**
 * The last name in `draw`, `grid.draw`, `'draw'` or `#draw`.
 * @param {Node | null | undefined} node
 * @returns {string | undefined}
 */
function nameIn(node) {
  switch (node?.type) {
    case 'Identifier':
    case 'JSXIdentifier':
      return node.name;
    case 'StringLiteral':
      return node.value;
    case 'PrivateName':
      return `#${node.id.name}`;
    case 'MemberExpression':
    case 'OptionalMemberExpression':
      return nameIn(node.property);
    default:
      return undefined;
  }
}

/**
 * The name that a function or class has, or gets from where it is put.
 * @param {Node[]} path From it outwards.
 * @returns {string | undefined}
 */
function nameOf([node, ...ancestors]) {
  const [parent] = ancestors;
  if ('id' in node && node.id) return nameIn(node.id);
  if ('key' in node) {
    const owner = parent.type === 'ClassBody' && nameOf(ancestors.slice(1));
    const key = nameIn(node.key);
    return owner && key ? `${owner}.${key}` : key;
  }
  if (parent.type === 'VariableDeclarator' || 'key' in parent) return nameOf(ancestors);
  if (/^Assignment/.test(parent.type) && 'left' in parent) return nameIn(parent.left);
  if (parent.type === 'JSXExpressionContainer' && ancestors[1].type === 'JSXAttribute') {
    return nameIn(ancestors[1].name);
  }
  const isWrapped = 'callee' in parent && NAMING_WRAPPERS.test(nameIn(parent.callee) ?? '');
  return isWrapped || TRANSPARENT.test(parent.type) ? nameOf(ancestors) : undefined;
}

/**
 * Such as `useEffect callback in Grid`.
 * @param {Node} parent
 * @param {string | undefined} outerName
 */
function describeAnonymous(parent, outerName) {
  const callee = 'callee' in parent && nameIn(parent.callee);
  if (!callee && !outerName) return '';
  const what = callee ? `${callee} callback` : 'function';
  return outerName ? `${what} in ${outerName}` : what;
}

/**
 * Outer functions come before those inside them. `null` for a file that is no script.
 * @param {string} code
 * @param {string} path
 * @returns {FunctionRange[] | null}
 */
function listFunctions(code, path) {
  /** @type {FunctionRange[]} */
  const functions = [];
  /** @type {Node[]} */
  const nodes = [];

  /** @type {(node: Node, outerName: string | undefined) => void} */
  function visit(node, outerName) {
    nodes.unshift(node);
    const name = isFunction(node) ? nameOf(nodes) : undefined;
    if (isFunction(node) && node.loc) {
      const { start, end } = node.loc;
      const title = name ?? describeAnonymous(nodes[1], outerName);
      functions.push([start.line - 1, start.column, end.line - 1, end.column, title]);
    }
    for (const child of childrenOf(node)) visit(child, name ?? outerName);
    nodes.shift();
  }

  try {
    visit(parseScript(code, path), undefined);
    return functions;
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

module.exports = { listFunctions };
