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

/** @param {number} digit */
function toCharacter(digit) {
  const code = FIRST_DIGIT + digit;
  return String.fromCharCode(code < BACKSLASH ? code : code + 1);
}

/** @param {Uint8Array} binary */
export function binaryModule(binary) {
  const uses = new Array(256).fill(0);
  for (const byte of binary) uses[byte]++;
  const commonest = [...uses.keys()].sort((a, b) => uses[b] - uses[a]).slice(0, DIGITS);
  /** @param {number} byte */
  function pack(byte) {
    if (commonest.includes(byte)) return toCharacter(commonest.indexOf(byte));
    return PREFIXES[Math.floor(byte / DIGITS)] + toCharacter(byte % DIGITS);
  }
  const packed = [...binary].map(pack).join('');
  return `export const packed = "${packed}";\nexport const commonest = [${commonest}];\n`;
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
