// Names and strings in the IR are sequences of bytes. They are held as JavaScript strings decoded from UTF-8, in which
// a byte that is not valid UTF-8 stands as the lone surrogate U+DC00 + byte, so that every sequence survives.

const ESCAPE_BASE = 0xdc00;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The bytes that a name or string of the IR stands for. */
export function nameToBytes(name: string): Uint8Array {
  if (!/\p{Surrogate}/u.test(name)) return encoder.encode(name);
  const bytes: number[] = [];
  for (const character of name) {
    const code = character.codePointAt(0)!;
    if (code >= ESCAPE_BASE + 0x80 && code <= ESCAPE_BASE + 0xff) bytes.push(code - ESCAPE_BASE);
    else bytes.push(...encoder.encode(character));
  }
  return Uint8Array.from(bytes);
}

/** The inverse of {@link nameToBytes}. */
export function nameFromBytes(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : ESCAPE_BASE + byte)).join("");
  }
}

/** Bytes as the IR's text spells them between quotes. */
export function escapeBytes(bytes: Uint8Array): string {
  let text = "";
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    const isPlain = byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== 0x5c;
    text += isPlain ? String.fromCharCode(byte) : `\\${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  }
  return text;
}

/** A name as the IR's text spells it after `%` or `@`: in quotes, if it needs them. */
export function quoteName(name: string): string {
  return /^[-a-zA-Z$._][-\w$.]*$/.test(name) ? name : `"${escapeBytes(nameToBytes(name))}"`;
}
