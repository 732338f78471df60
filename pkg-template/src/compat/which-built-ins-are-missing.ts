// Tizen 2.x and webOS 2 (WebKit 538) lack these, which the generated engine code uses. The build
// points that code here; the page's globals are never changed.

const natives = Math as {
  imul?: (a: number, b: number) => number;
  clz32?: (value: number) => number;
};

export const imul =
  natives.imul ||
  ((a: number, b: number): number => ((((a >>> 16) * b) << 16) + (a & 0xffff) * b) | 0);

export const clz32 =
  natives.clz32 ||
  ((value: number): number => (value ? 32 - (value >>> 0).toString(2).length : 32));

/** Stands in for `TextDecoder`: the engine's only texts are error messages, which are ASCII. */
export function decodeText(bytes: Uint8Array): string {
  return String.fromCharCode.apply(null, bytes as unknown as number[]);
}
