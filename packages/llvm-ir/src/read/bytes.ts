// The bytes that have a meaning in IR text, and the classes that the others fall into.

/** Bytes by name. */
export enum Byte {
  Newline = 0x0a,
  Return = 0x0d,
  Space = 0x20,
  Exclaim = 0x21,
  Quote = 0x22,
  Hash = 0x23,
  Dollar = 0x24,
  Percent = 0x25,
  Star = 0x2a,
  Plus = 0x2b,
  Minus = 0x2d,
  Slash = 0x2f,
  Zero = 0x30,
  Colon = 0x3a,
  Semicolon = 0x3b,
  At = 0x40,
  Backslash = 0x5c,
}

/** In rising order: a quoted name goes on through `Other` and above, and a bare one through `Digit` and above. */
export enum Class {
  /** A quote, a backslash or a zero. */
  Unquotable,
  Other,
  Space,
  Punctuation,
  Digit,
  Letter,
}

/** So many digits always make a small integer, which is also fit for a name. */
export const MAX_SMALL_DIGITS = 9;

/** The class of each byte. */
export const CLASSES: Uint8Array = new Uint8Array(256).fill(Class.Other);

for (const [characters, byteClass] of [
  ['"\\\0', Class.Unquotable],
  [" \t\r\n\f\v", Class.Space],
  ["()*,<=>[]^{|}", Class.Punctuation],
  ["0123456789", Class.Digit],
  ["abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-$._", Class.Letter],
] as const) {
  for (let i = 0; i < characters.length; i++) CLASSES[characters.charCodeAt(i)] = byteClass;
}
