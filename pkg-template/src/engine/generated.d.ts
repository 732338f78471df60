// What the build generates from the Rust crate: see `scripts/build/engine.mjs`.

declare const PACKAGE_VERSION: string;

declare module 'generated:glue' {
  /** wasm-bindgen's glue, made anew for each instance. */
  export function bind(): {
    imports: WebAssembly.Imports;
    attach(exports: WebAssembly.Exports): import('./types').Engine;
  };
}

declare module 'generated:binary' {
  /** The wasm binary as text: see `unpack.ts`. */
  export const packed: string;
}

declare module 'generated:translation' {
  /** The same binary as JavaScript. */
  export function instantiate(imports: WebAssembly.Imports): WebAssembly.Exports;
}
