// Writes the few Protocol Buffers field types that OTLP metrics use.
//
// Bytes are held as text, one to a character, so that `+` joins them on any engine.

export type Bytes = string;

const VARINT = 0;
const FIXED_64 = 1;
const LENGTH_DELIMITED = 2;

const byte = String.fromCharCode;

/** Uses division, because shifts stop at 32 bits. */
export function varint(value: number): Bytes {
  return value < 128 ? byte(value) : byte(128 + (value % 128)) + varint(Math.floor(value / 128));
}

function key(field: number, wireType: number): Bytes {
  return varint(field * 8 + wireType);
}

/** Also for enums and booleans. */
export function uint(field: number, value: number): Bytes {
  return key(field, VARINT) + varint(value);
}

export function sint(field: number, value: number): Bytes {
  return uint(field, value < 0 ? -2 * value - 1 : 2 * value);
}

/** `value` is whole and not negative. */
export function fixed64(field: number, value: number): Bytes {
  let bytes = key(field, FIXED_64);
  for (let index = 0; index < 8; index++) {
    bytes += byte(Math.floor(value / Math.pow(256, index)) % 256);
  }
  return bytes;
}

export function double(field: number, value: number): Bytes {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, value, true);
  let bytes = key(field, FIXED_64);
  for (let index = 0; index < 8; index++) bytes += byte(view.getUint8(index));
  return bytes;
}

/** A nested message, or a packed list. */
export function message(field: number, content: Bytes): Bytes {
  return key(field, LENGTH_DELIMITED) + varint(content.length) + content;
}

export function text(field: number, value: string): Bytes {
  // The way to UTF-8 that engines without `TextEncoder` have too.
  return message(field, unescape(encodeURIComponent(value)));
}

export function toArray(bytes: Bytes): Uint8Array<ArrayBuffer> {
  const array = new Uint8Array(bytes.length);
  for (let index = 0; index < bytes.length; index++) array[index] = bytes.charCodeAt(index);
  return array;
}
