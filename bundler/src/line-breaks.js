// Breaks the lines of a minified ES5 script where WebKit 538 would lose count of the columns.
//
// In a stack, that engine (Tizen 2, webOS 2) gives too high a column for a function that begins on
// the first line of the function around it. A source map then leads to unrelated code.
const { decode, encode } = require('@jridgewell/sourcemap-codec');
const { parse } = require('acorn');
const { ancestor } = require('acorn-walk');

/** @typedef {{ offset: number, line: number, column: number }} LineBreak All from 0. */

/**
 * After the opening brace of each such outer function, in order. None in a script with later
 * syntax than ES5, which that engine cannot run.
 * @param {string} code
 * @returns {LineBreak[]}
 */
function findLineBreaks(code) {
  /** @type {Map<number, LineBreak>} */
  const breaks = new Map();
  try {
    ancestor(parse(code, { ecmaVersion: 5, locations: true }), {
      Function(node, _, ancestors) {
        const outer = ancestors.findLast((each) => each !== node && /^Function/.test(each.type));
        const body = /** @type {import('acorn').Function | undefined} */ (outer)?.body;
        if (!body?.loc || body.loc.start.line !== node.loc?.start.line) return;
        const { line, column } = body.loc.start;
        breaks.set(body.start, { offset: body.start + 1, line: line - 1, column: column + 1 });
      },
    });
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
  }
  return [...breaks.values()].sort((a, b) => a.offset - b.offset);
}

/**
 * @param {string} code
 * @param {LineBreak[]} breaks
 */
function breakCode(code, breaks) {
  const starts = [0, ...breaks.map(({ offset }) => offset)];
  return starts.map((start, index) => code.slice(start, starts[index + 1])).join('\n');
}

/**
 * The same for the `mappings` of the script's map.
 * @param {string} mappings
 * @param {LineBreak[]} breaks
 */
function breakMappings(mappings, breaks) {
  if (!breaks.length) return mappings;
  let next = 0;
  const lines = decode(mappings).flatMap((segments, line) => {
    const starts = [0];
    while (breaks[next]?.line === line) starts.push(breaks[next++].column);
    /** @type {(typeof segments)[]} */
    const parts = starts.map(() => []);
    let part = 0;
    for (const segment of segments) {
      while (segment[0] >= starts[part + 1]) part++;
      segment[0] -= starts[part];
      parts[part].push(segment);
    }
    return parts;
  });
  return encode(lines);
}

module.exports = { findLineBreaks, breakCode, breakMappings };
