// Turns what the wasm tools write into the modules that `pkg-template/src/engine/generated.d.ts` declares.
//
// The tools' versions are pinned. If an upgrade changes their output, a pattern stops matching and the build fails.

const SHIMS = '../../pkg-template/src/compat/which-built-ins-are-missing';
/** Exports that take and return plain numbers, and so need no glue. */
const UNWRAPPED = ['wake', 'press'];

/**
 * @param {string} code
 * @param {[RegExp, string | ((...groups: string[]) => string)][]} edits
 */
function rewrite(code, edits) {
  return edits.reduce((text, [pattern, replacement]) => {
    if (text.search(pattern) < 0) throw new Error(`generated code no longer matches ${pattern}`);
    return text.replace(pattern, typeof replacement === 'string' ? () => replacement : replacement);
  }, code);
}

/**
 * The inverse of `pkg-template/src/engine/unpack.ts`.
 * @param {number[]} ranks
 */
function pack(ranks) {
  const character = (/** @type {number} */ digit) =>
    String.fromCharCode(40 + digit + (40 + digit >= 92 ? 1 : 0));
  return ranks
    .map((rank) => ['', '#', '$', '%'][Math.floor(rank / 85)] + character(rank % 85))
    .join('');
}

/** @param {Uint8Array} binary */
export function binaryModule(binary) {
  const uses = new Array(256).fill(0);
  for (const byte of binary) uses[byte]++;
  const byteOfRank = [...uses.keys()].sort((a, b) => uses[b] - uses[a]);
  const packed = pack([...binary].map((byte) => byteOfRank.indexOf(byte)));
  return `export const packed = "${packed}";\nexport const table = "${pack(byteOfRank)}";\n`;
}

/**
 * @param {string} glue wasm-bindgen's, for bundlers
 * @param {{ imports: string[][], exports: string[][] }} names the long names and their short forms in the binary
 */
export function glueModule(glue, names) {
  const shortExport = Object.fromEntries(names.exports);
  const api = [...glue.matchAll(/^export function ([a-z]\w*)[^]*?\bwasm\.(\w+)/gm)].map(
    ([, name, exported]) =>
      UNWRAPPED.includes(name) ? `${name}: exports.${shortExport[exported]}` : name,
  );
  const body = rewrite(glue, [
    [/^export /gm, ''],
    [/\bwasm\.(\w+)/g, (_, name) => `wasm.${shortExport[name]}`],
    // A cached view would go stale: the translation's memory grows without detaching the old buffer.
    [/cachedUint8ArrayMemory0 === null \|\| cachedUint8ArrayMemory0\.byteLength === 0/, 'true'],
    [/new Array\((\d+)\)\.fill\(undefined\)/, (_, length) => `new Array(${length})`],
    // Both engines convert their own arguments, and no address has its top bit set.
    [/(?<=const val\d+ = )\+/g, ''],
    [/ptr = ptr >>> 0;| \/ 1\b/g, ''],
    [/(?<!function )getObject\((\w+)\)/g, (_, index) => `heap[${index}]`],
    [/^function (__wbg_log_\w+)[^]*?^}/m, (_, name) => `const ${name} = Math.log;`],
    [/new Object\(\)/g, '{}'],
    [/new Array\(\)/g, '[]'],
    [/^let cachedTextDecoder[^]*?return cachedTextDecoder\.decode\(bytes\);\n}/m, ''],
  ]);
  return `import { decodeText } from '${SHIMS}';
export function bind() {
${body}
return {
  imports: { a: { ${names.imports.map(([, long, short]) => `${short}: ${long}`).join(', ')} } },
  attach(exports) { __wbg_set_wasm(exports); return { ${api.join(', ')} }; },
};
}
`;
}

/** @param {string} translation wasm2js's */
export function translationModule(translation) {
  const unshimmed = /Math_(fround|trunc)\(|\.(fill|copyWithin|slice)\(/.exec(translation);
  if (unshimmed)
    throw new Error(`the translation calls ${unshimmed[0]}), which old engines lack: add a shim`);
  const importOf = Object.fromEntries(
    [...translation.matchAll(/var (fimport\$\d+) = (.*);/g)].map(([, alias, name]) => [
      alias,
      name,
    ]),
  );
  const views = [...translation.matchAll(/^ var (HEAP\w+) = (new \w+\(buffer\));/gm)];
  const makeViews = views.map(([, name, view]) => `${name} = ${view};`).join(' ');
  const body = rewrite(translation, [
    [/^import .*/, ''],
    // Static data is mostly field names, which gzip shares with the rest of the script unless they are base64.
    [
      / {2}var base64ReverseLookup[^]*?(?=^function initActiveSegments)/m,
      'function load(at, text) { for (var i = 0; i < text.length; i++) bufferView[at + i] = text.charCodeAt(i); }\n',
    ],
    [
      /base64DecodeToExistingUint8Array\(bufferView, (\d+), "(.*)"\)/g,
      (_, at, data) => `load(${at}, ${JSON.stringify(atob(data))})`,
    ],
    [
      / var Math_(fround|trunc|max|sqrt) = .*/g,
      (line, name) => (translation.includes(`Math_${name}(`) ? line : ''),
    ],
    [/ var fimport.*/g, ''],
    [/fimport\$\d+/g, (alias) => importOf[alias]],
    // What an unsigned shift by one or more leaves is a signed integer already.
    [/(>>> (?:[1-9]|[12]\d|3[01])) \| 0\b/g, (_, shift) => shift],
    // The views of memory are made in one place, not once at the start and again on growing.
    [
      /(^ var HEAP.*\n)+/m,
      `var ${views.map(([, name]) => name)};\nfunction makeViews() { ${makeViews} bufferView = HEAPU8; }\nmakeViews();\n`,
    ],
    [
      /var newBuffer = (.*);[^]*?bufferView = HEAPU8;/,
      (_, grown) => `var old = HEAP8; buffer = ${grown}; makeViews(); HEAP8.set(old);`,
    ],
    [/^ bufferView = HEAPU8;/m, ''],
    // Of the exports that are not functions, the glue reads only the memory's buffer.
    [/Object\.create\(Object\.prototype, \{[^]*?\n {2}\}\)/, '{ get buffer() { return buffer; } }'],
    [/, \n {2}"\w+": \{\n {3}get value[^]*?\n {2}\}/g, ''],
    [/Math\.(imul|clz32)/g, (_, name) => name],
    [/^var retasmFunc[^]*/m, 'return asmFunc(imports);'],
  ]);
  return `import { clz32, imul } from '${SHIMS}';\nexport function instantiate(imports) {\n${body}\n}\n`;
}
