// Gives a finished script and its source map one id, by the debug-id convention.
const { createHash } = require('node:crypto');
const { RUNTIME } = require('./checkpoints.js');
const { listFunctions } = require('./function-names.js');
const { breakCode, breakMappings, findLineBreaks } = require('./line-breaks.js');

const SHEBANG = /^#!.*\n/;
/** Comments, and then a directive that only counts if no statement comes before it. */
const USE_STRICT = /^(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*(["'])use strict\1/;
const DEBUG_ID_COMMENT = /^\/\/# debugId=([\da-f-]{36})\s*$/im;
const MAP_COMMENT = /^\/\/# sourceMappingURL=(\S+)\s*$(?![^])/m;
const INLINE_MAP = /^data:application\/json[^,]*;base64,/;

/**
 * The same script always gets the same id, so that builds are reproducible.
 * @param {string} code
 */
function createDebugId(code) {
  const hex = createHash('sha256').update(code).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/**
 * Tells the page which id this script has. It also declares the checkpoints' global, because old
 * engines are slow to look for one that is missing. The engine itself throws the error: core-js
 * wraps `Error`, which would put the polyfills' URL at the top of the stack.
 * @param {string} debugId
 */
function registration(debugId) {
  return (
    'try{0 in 0}catch(e){try{' +
    `(self._debugIds=self._debugIds||{})[e.stack]="${debugId}";self.${RUNTIME}=self.${RUNTIME}` +
    '}catch(_){}}'
  );
}

/**
 * @param {string} json
 * @param {object} script
 * @param {string} script.debugId
 * @param {string} script.code
 * @param {import('./line-breaks.js').LineBreak[]} script.breaks
 * @param {number} script.addedLine
 * @param {(source: string) => boolean} isAppSource
 */
function stampMap(json, { debugId, code, breaks, addedLine }, isAppSource) {
  const map = JSON.parse(json);
  const lines = breakMappings(map.mappings, breaks).split(';');
  lines.splice(addedLine, 0, '');
  const functions = map.sources.map((/** @type {string} */ source, /** @type {number} */ index) => {
    const content = map.sourcesContent?.[index];
    const isListed = source && content && isAppSource(source);
    return isListed ? listFunctions(content, source.replace(/\?.*/, '')) : null;
  });
  const lineLengths = code.split('\n').map((line) => line.length + 1);
  const x_loopscope = { functions, lineLengths };
  return JSON.stringify({ ...map, mappings: lines.join(';'), debugId, x_loopscope });
}

/**
 * The URL in a script's last line, unless that holds the map itself.
 * @param {string} code
 */
function mapUrlOf(code) {
  const url = MAP_COMMENT.exec(code)?.[1];
  return url?.startsWith('data:') ? undefined : url;
}

/**
 * @param {string} code
 * @param {string | undefined} mapFile The map's JSON, if it is a file of its own.
 * @param {(source: string) => boolean} isAppSource
 * @returns {{ code: string, map: string | undefined }} `map` also where it is inside the script.
 */
function stampScript(code, mapFile, isAppSource) {
  const { 0: mapComment = '', 1: mapUrl = '' } = MAP_COMMENT.exec(code) ?? [];
  const shebang = SHEBANG.exec(code)?.[0] ?? '';
  const unbroken = code.slice(0, code.length - mapComment.length);
  const breaks = findLineBreaks(unbroken);
  const body = breakCode(unbroken, breaks).slice(shebang.length);
  // The bundler may have been asked for ids too.
  const givenId = DEBUG_ID_COMMENT.exec(body)?.[1];
  const debugId = givenId ?? createDebugId(body);

  // A line of its own moves no column, so the map only gains an empty line.
  const firstLine = `${USE_STRICT.test(body) ? '"use strict";' : ''}${registration(debugId)}\n`;
  const idComment = givenId ? '' : `${body.endsWith('\n') ? '' : '\n'}//# debugId=${debugId}\n`;
  const stamped = shebang + firstLine + body + idComment;

  const inlinePrefix = INLINE_MAP.exec(mapUrl)?.[0];
  const json = inlinePrefix
    ? Buffer.from(mapUrl.slice(inlinePrefix.length), 'base64').toString()
    : mapFile;
  const script = { debugId, code: stamped, breaks, addedLine: shebang ? 1 : 0 };
  const map = json && stampMap(json, script, isAppSource);
  if (!inlinePrefix || !map) return { code: stamped + mapComment, map };
  const inlineUrl = inlinePrefix + Buffer.from(map).toString('base64');
  return { code: `${stamped}//# sourceMappingURL=${inlineUrl}\n`, map };
}

module.exports = { stampScript, mapUrlOf };
