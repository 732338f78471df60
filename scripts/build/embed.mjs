// Turns what the wasm tools write into the modules that `engine/generated.d.ts` declares.
//
// Generated code is edited only where old engines or separate instances need it. The tools'
// versions are pinned. If an upgrade changes their output, a pattern stops matching and the build
// fails.

const SHIMS = '../../pkg-template/src/compat/which-built-ins-are-missing';

/** @typedef {{ reason: string, pattern: RegExp, replacement: string }} Rewrite */

/** @type {Rewrite[]} */
const GLUE_REWRITES = [
  {
    reason: 'Each instance needs glue of its own, so the module becomes the body of a function',
    pattern: /^export /gm,
    replacement: '',
  },
  {
    reason:
      'Without WebAssembly, memory grows but the old buffer is not detached, so views go stale',
    pattern: /cachedUint8ArrayMemory0\.byteLength === 0/,
    replacement: 'cachedUint8ArrayMemory0.buffer !== wasm.memory.buffer',
  },
  {
    reason: 'WebKit 538 has no Array.prototype.fill',
    pattern: /\.fill\(undefined\)/,
    replacement: '',
  },
  {
    reason: 'WebKit 538 has no TextDecoder, so decodeText comes from the shims',
    pattern: /^let cachedTextDecoder[^]*?return cachedTextDecoder\.decode\(bytes\);\n}/m,
    replacement: '',
  },
];

/** @type {Rewrite[]} */
const TRANSLATION_REWRITES = [
  {
    reason: 'Each instance is given its imports as an argument',
    pattern: /^import .*/,
    replacement: '',
  },
  {
    reason: 'Each call makes an instance, in place of the one that the module would export',
    pattern: /^var retasmFunc[^]*/m,
    replacement: 'return asmFunc(imports);',
  },
  {
    reason: 'WebKit 538 has neither Math.imul nor Math.clz32, so they come from the shims',
    pattern: /Math\.(imul|clz32)/g,
    replacement: '$1',
  },
];

/** Built-ins that the translation could call, that old engines lack and that have no shim. */
const UNSHIMMED = /Math_(fround|trunc)\(|\.(fill|copyWithin|slice)\(/;

/**
 * @param {string} code
 * @param {Rewrite[]} rewrites
 */
function rewrite(code, rewrites) {
  for (const { reason, pattern, replacement } of rewrites) {
    if (code.search(pattern) < 0) {
      throw new Error(`generated code no longer matches ${pattern}. ${reason}.`);
    }
    code = code.replace(pattern, replacement);
  }
  return code;
}

// The packed form, which `pkg-template/src/engine/unpack.ts` describes and reads.
const FIRST_DIGIT = 40;
const DIGITS = 85;
const BACKSLASH = 92;
const PREFIXES = '#$%&';
/**
 * The digits, by how common they are in minified code. gzip has one code for the binary and the
 * script around it, so the commonest bytes get the commonest characters.
 */
const BY_USE =
  'ntr()eu,oi=ca.fs{}ld:vmp0|;hgw1y[]b?M+kxOE2-34AS>CD65TINJ<R_GLj/FP8BHUqWZz7KQ9*VXY^@`';

/** @param {number} digit */
function toCharacter(digit) {
  const code = FIRST_DIGIT + digit;
  return String.fromCharCode(code < BACKSLASH ? code : code + 1);
}

/** @param {number} byte */
const spellOut = (byte) => PREFIXES[Math.floor(byte / DIGITS)] + toCharacter(byte % DIGITS);

/** @param {Uint8Array} binary */
export function binaryModule(binary) {
  const uses = new Array(256).fill(0);
  for (const byte of binary) uses[byte]++;
  const byUse = [...uses.keys()].sort((a, b) => uses[b] - uses[a]);
  const table = [...Array(DIGITS).keys()].map((digit) => byUse[BY_USE.indexOf(toCharacter(digit))]);
  const packed = [...binary].map((byte) => BY_USE[byUse.indexOf(byte)] ?? spellOut(byte));
  return `export const packed = "${table.map(spellOut).join('')}${packed.join('')}";\n`;
}

/**
 * @param {string} glue wasm-bindgen's, for bundlers
 * @param {{ imports: string[][], exports: string[][] }} names each name in the glue, followed by
 *   its short form in the binary. An import starts with its module.
 */
export function glueModule(glue, names) {
  const api = [...glue.matchAll(/^export function ([a-z]\w*)/gm)].map(([, name]) => name);
  const imports = names.imports.map(([, inGlue, inBinary]) => `${inBinary}: ${inGlue}`);
  const exports = names.exports
    .filter(([inGlue]) => glue.includes(`wasm.${inGlue}`))
    .map(([inGlue, inBinary]) => `${inGlue}: exports.${inBinary}`);
  return `import { decodeText } from '${SHIMS}';
export function bind() {
${rewrite(glue, GLUE_REWRITES)}
return {
  imports: { a: { ${imports.join(', ')} } },
  attach(exports) {
    __wbg_set_wasm({ ${exports.join(', ')} });
    return { ${api.join(', ')} };
  },
};
}
`;
}

/** @param {string} translation wasm2js's */
export function translationModule(translation) {
  const [unshimmed] = UNSHIMMED.exec(translation) ?? [];
  if (unshimmed) {
    throw new Error(`the translation calls ${unshimmed}, which old engines lack: add a shim`);
  }
  return `import { clz32, imul } from '${SHIMS}';
export function instantiate(imports) {
${rewrite(translation, TRANSLATION_REWRITES)}
}
`;
}
