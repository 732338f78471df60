// Inserts text into a script, and makes the source map of that change.
const {
  GenMapping,
  addSegment,
  setSourceContent,
  toEncodedMap,
} = require('@jridgewell/gen-mapping');

/**
 * @typedef {object} Insertion
 * @property {number} at An offset into the script. Those at one offset keep their order.
 * @property {string} text On one line, so that every line keeps its number.
 * @property {import('@babel/types').Node} source What a stack taken in `text` is to point at.
 */

/** A word, or any other character but a space. A line's end counts too. */
const TOKEN = /[\w$]+|\S|\n/g;

/**
 * @param {string} code
 * @param {Insertion[]} insertions
 * @param {string} path
 */
function applyInsertions(code, insertions, path) {
  const map = new GenMapping();
  setSourceContent(map, path, code);
  const parts = [];
  let copiedTo = 0;
  let line = 0;
  let lineStart = 0;
  let insertedOnLine = 0;

  /** @param {number} end */
  function copyUpTo(end) {
    const text = code.slice(copiedTo, end);
    for (const { 0: token, index } of text.matchAll(TOKEN)) {
      const column = copiedTo + index - lineStart;
      if (token === '\n') {
        line++;
        lineStart = copiedTo + index + 1;
        insertedOnLine = 0;
      } else {
        addSegment(map, line, column + insertedOnLine, path, line, column);
      }
    }
    parts.push(text);
    copiedTo = end;
  }

  for (const { at, text, source } of insertions.toSorted((a, b) => a.at - b.at)) {
    copyUpTo(at);
    const start = source.loc?.start ?? { line: 1, column: 0 };
    addSegment(map, line, at - lineStart + insertedOnLine, path, start.line - 1, start.column);
    parts.push(text);
    insertedOnLine += text.length;
  }
  copyUpTo(code.length);
  return { code: parts.join(''), map: JSON.stringify(toEncodedMap(map)) };
}

module.exports = { applyInsertions };
