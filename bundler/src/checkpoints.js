// The one transform: adds checkpoints to a module's functions. `hangs/checkpoints.ts` answers them.
//
//   function parse(text) {
//     var leave = typeof __lscp == 'function' && __lscp(SITE), result;
//     return (result = JSON.parse(text), leave && leave(), result);
//   }
//
// A checkpoint uses only its function's own variables and a global that may be missing, so the
// function still works when its text is run elsewhere. There is no `try`, which would keep old V8
// from optimising the function.
const { createHash } = require('node:crypto');
const { isFunction, isLoop } = require('@babel/types');
const { applyInsertions } = require('./insertions.js');
const { childrenOf, endOf, parseScript, startOf } = require('./syntax.js');

/** @typedef {import('@babel/types').Node} Node */
/** @typedef {{ site: number, isResumable: boolean, isInLoop: boolean }} Scope */

const RUNTIME = '__lscp';
/** The runtime has so many counters. Two functions that share one cost only some precision. */
const SITES = 8192;
const IS_ON = `typeof ${RUNTIME}=="function"`;
const LEAVE = '__lsLeave&&__lsLeave()';
const RESULT = '__lsResult';
const LOOP = `++__lsTurns&255||${IS_ON}&&${RUNTIME}.loop();`;
/** @param {number} site */
const enter = (site) => `__lsLeave=${IS_ON}&&${RUNTIME}(${site})`;

const CALLS = /^(Call|OptionalCall|New|TaggedTemplate)Expression$|^JSX(Element|Fragment)$/;
/** Reading or writing one of these can lay out or parse a whole page. */
const SLOW_PROPERTY =
  /^((offset|client|scroll)(Width|Height|Top|Left)|(inner|outer)(HTML|Text)|response(Text|XML)?)$/;
/** The statements that may end without a semicolon, in an expression. */
const OPEN_ENDED = /^((Expression|Return|Throw)Statement|VariableDeclaration)$/;

/**
 * Whether it can take long. A function without such work gets no checkpoints.
 * @param {Node} node
 * @returns {boolean}
 */
function hasWork(node) {
  if (isFunction(node) || node.type === 'ClassExpression') return false;
  if (CALLS.test(node.type) || isLoop(node)) return true;
  const isMember = node.type === 'MemberExpression' || node.type === 'OptionalMemberExpression';
  if (isMember && node.property.type === 'Identifier' && SLOW_PROPERTY.test(node.property.name)) {
    return true;
  }
  return childrenOf(node).some(hasWork);
}

/**
 * An annotation such as `@__PURE__` must stay next to its call.
 * @param {Node} node
 */
const startWithComments = (node) => node.leadingComments?.[0]?.start ?? startOf(node);

/**
 * @param {import('@babel/types').Program} program
 * @param {string} code
 * @param {number} firstSite
 */
function planInsertions(program, code, firstSite) {
  /** @type {import('./insertions.js').Insertion[]} */
  const insertions = [];
  /** @type {Set<number>} The offsets at which a closing bracket was added. */
  const changedEnds = new Set();
  let sites = 0;

  /** @type {(at: number, text: string, source: Node) => void} */
  const insert = (at, text, source) => void insertions.push({ at, text, source });

  /** @type {(node: Node, scope: Scope | undefined) => void} */
  function visitChildren(node, scope) {
    for (const child of childrenOf(node)) visit(child, node, scope);
  }

  /**
   * Evaluates `value`, then leaves the function.
   * @type {(value: Node, parent: Node, scope: Scope, source: Node) => void}
   */
  function leaveWith(value, parent, scope, source) {
    // Assigning a function or class to a variable would give it that variable's name.
    const [open, close] = hasWork(value)
      ? [`(${RESULT}=(`, `),${LEAVE},${RESULT})`]
      : [`(${LEAVE},`, ')'];
    insert(startWithComments(value), open, source);
    visit(value, parent, scope);
    insert(endOf(value), close, source);
    changedEnds.add(endOf(value));
  }

  /** @type {(node: import('@babel/types').Function, outer: Scope | undefined) => void} */
  function visitFunction(node, outer) {
    const { body } = node;
    const directives = body.type === 'BlockStatement' ? body.directives : [];
    if (directives.some(({ value }) => value.value === 'use asm')) return;
    for (const child of childrenOf(node)) {
      // A computed key runs in the function around this one. Parameters see neither's variables.
      if (child !== body)
        visit(child, node, 'key' in node && child === node.key ? outer : undefined);
    }
    if (!hasWork(body)) return visit(body, node, undefined);

    const site = (firstSite + sites++) % SITES;
    const scope = { site, isResumable: !!(node.async || node.generator), isInLoop: false };
    const prologue = `var ${enter(site)},${RESULT},__lsTurns=0;`;
    if (body.type !== 'BlockStatement') {
      insert(startWithComments(body), `{${prologue}return`, body);
      leaveWith(body, node, scope, body);
      insert(endOf(body), '}', body);
      return;
    }
    const lastDirective = directives.at(-1);
    if (lastDirective) insert(endOf(lastDirective), `;${prologue}`, body);
    else insert(startOf(body) + 1, prologue, body);
    visitChildren(body, scope);
    const canFallOff = !/^(Return|Throw)Statement$/.test(body.body.at(-1)?.type ?? '');
    if (canFallOff) insert(endOf(body) - 1, `;${LEAVE}`, body);
  }

  /**
   * Other tasks run during an `await` or a `yield`, so the function is left and entered again.
   * @type {(node: import('@babel/types').AwaitExpression | import('@babel/types').YieldExpression,
   *   scope: Scope) => void}
   */
  function visitSuspension(node, scope) {
    insert(startOf(node), `(${RESULT}=`, node);
    if (node.argument) leaveWith(node.argument, node, scope, node);
    else insert(endOf(node), `(${LEAVE},void 0)`, node);
    insert(endOf(node), `,${enter(scope.site)},${RESULT})`, node);
    changedEnds.add(endOf(node));
  }

  /**
   * Only a function's outermost loops count their turns, which leaves inner loops at full speed.
   * @type {(node: import('@babel/types').Loop, scope: Scope) => void}
   */
  function visitLoop(node, scope) {
    const { body } = node;
    const resumes = node.type === 'ForOfStatement' && node.await;
    const checkpoint = resumes ? `${enter(scope.site)};` : scope.isInLoop ? '' : LOOP;
    for (const child of childrenOf(node)) {
      const isWrapped = child === body && checkpoint;
      if (isWrapped) insert(startWithComments(body), `{${checkpoint}`, node);
      visit(child, node, { ...scope, isInLoop: true });
      if (isWrapped) insert(endOf(body), '}', node);
    }
  }

  /** @type {(node: Node, scope: Scope) => void} */
  function visitInFunction(node, scope) {
    if (node.type === 'AwaitExpression' || node.type === 'YieldExpression') {
      visitSuspension(node, scope);
    } else if (isLoop(node)) {
      visitLoop(node, scope);
    } else if (node.type === 'ReturnStatement' && node.argument) {
      leaveWith(node.argument, node, scope, node);
    } else if (node.type === 'ReturnStatement') {
      insert(startOf(node), `{${LEAVE};`, node);
      insert(endOf(node), '}', node);
    } else {
      // A rejection resumes the function here.
      if (node.type === 'CatchClause' && scope.isResumable) {
        insert(startOf(node.body) + 1, `${enter(scope.site)};`, node);
      }
      visitChildren(node, scope);
    }
  }

  /**
   * Where the source relies on automatic semicolons, new brackets would join two statements.
   * @type {(node: Node, parent: Node, scope: Scope) => void}
   */
  function visitOpenEnded(node, parent, scope) {
    const first = insertions.length;
    visitInFunction(node, scope);
    const isInList = parent.type === 'BlockStatement' || parent.type === 'SwitchCase';
    if (isInList && /^(await|yield)/.test(code.slice(startOf(node), startOf(node) + 5))) {
      insertions.splice(first, 0, { at: startOf(node), text: ';', source: node });
    }
    const isLoopHead = isLoop(parent) && node !== parent.body;
    if (changedEnds.has(endOf(node)) && code[endOf(node) - 1] !== ';' && !isLoopHead) {
      insert(endOf(node), ';', node);
    }
  }

  /**
   * `scope` is that of the function whose variables are in reach, if it has checkpoints.
   * @type {(node: Node, parent: Node, scope: Scope | undefined) => void}
   */
  function visit(node, parent, scope) {
    // Inside it, any name could be a property of the object.
    if (node.type === 'WithStatement') return;
    if (isFunction(node)) visitFunction(node, scope);
    else if (!scope) visitChildren(node, undefined);
    else if (OPEN_ENDED.test(node.type)) visitOpenEnded(node, parent, scope);
    else visitInFunction(node, scope);
  }

  visitChildren(program, undefined);
  return insertions;
}

/**
 * @param {string} code
 * @param {string} path
 * @returns {{ code: string, map: string } | undefined} `undefined` if there is nothing to add.
 */
function addCheckpoints(code, path) {
  if (code.includes(RUNTIME)) return undefined;
  // By content, so that a module's output depends on nothing else and can be cached.
  const firstSite = createHash('sha256').update(code).digest().readUInt16BE();
  const insertions = planInsertions(parseScript(code, path), code, firstSite);
  return insertions.length ? applyInsertions(code, insertions, path) : undefined;
}

module.exports = { addCheckpoints, RUNTIME };
