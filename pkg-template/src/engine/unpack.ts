// Reads the wasm binary out of the script.
//
// Base64 smears each byte over two characters, which hides repeats from gzip. Here a byte is its rank by frequency:
// one ASCII character for the commonest 85, and a prefix and a character for the rest.

const FIRST_CHAR = 40;
const RANKS_PER_PREFIX = 85;
/** `#`, `$` and `%` add one, two and three times 85. */
const BEFORE_FIRST_PREFIX = 34;
const BACKSLASH = 92;

/** The ranks in `text`, or the bytes that they stand for. */
function decode(text: string, byteOfRank?: Uint8Array): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  let length = 0;
  let base = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < FIRST_CHAR) {
      base = (code - BEFORE_FIRST_PREFIX) * RANKS_PER_PREFIX;
    } else {
      const rank = base + code - FIRST_CHAR - (code > BACKSLASH ? 1 : 0);
      bytes[length++] = byteOfRank ? (byteOfRank[rank] as number) : rank;
      base = 0;
    }
  }
  return bytes.subarray(0, length);
}

export function unpack(packed: string, table: string): Uint8Array<ArrayBuffer> {
  return decode(packed, decode(table));
}
