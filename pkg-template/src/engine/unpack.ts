// Reads the wasm binary out of the script.
//
// Base64 smears each byte over two characters, which hides repeats from gzip and would add 1.5 KB.
// Here each of the 85 commonest bytes is one character, and any other is a prefix and a character.
// The text begins with the table of those 85, each with its prefix.

const FIRST_DIGIT = 40;
const DIGITS = 85;
/** `#`, `$`, `%` and `&` say how many times 85 to add to the next digit, from none to three. */
const FIRST_PREFIX = 35;
/** It would need escaping, so it is no digit. */
const BACKSLASH = 92;

export function unpack(packed: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(packed.length);
  let length = 0;
  let prefix = 0;
  for (let index = 0; index < packed.length; index++) {
    const code = packed.charCodeAt(index);
    if (code < FIRST_DIGIT) {
      prefix = code;
    } else {
      const digit = code - FIRST_DIGIT - (code > BACKSLASH ? 1 : 0);
      bytes[length++] = prefix ? (prefix - FIRST_PREFIX) * DIGITS + digit : bytes[digit]!;
      prefix = 0;
    }
  }
  return bytes.subarray(DIGITS, length);
}
