// How GNU as spells names and strings. A name is data: it is written bare only if it is plainly an identifier, in
// quotes if the assembler reads those back unchanged, and otherwise not at all.
import { CompileError, nameToBytes, quoteName } from "@ordo/core";

const IDENTIFIER = /^(?:[A-Za-z_]|\.[\w.])[\w.$]*$/;
/** Even in quotes, these end a statement or an operand, start a modifier or a register, or differ between versions. */
const UNQUOTABLE = /[\p{Cc}\p{Surrogate}"\\@,;]|^%/u;
/** The assembler knows these as the current place, or as the start of a section. */
const RESERVED = /^\.(?:$|(?:text|t?data|t?bss|rodata|eh_frame|init_array|fini_array|gcc_except_table)\b|debug_|LB\.)/;

/** Bytes as a string in quotes. */
export function quoteBytes(bytes: Uint8Array): string {
  let text = '"';
  for (const byte of bytes) {
    const isPlain = byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== 0x5c;
    text += isPlain ? String.fromCharCode(byte) : `\\${byte.toString(8).padStart(3, "0")}`;
  }
  return `${text}"`;
}

/** The name of a section or group. */
export function spellSectionName(name: string): string {
  return IDENTIFIER.test(name) ? name : quoteBytes(nameToBytes(name));
}

/** Whether the name of a symbol can be written bare. */
export function spellsItself(name: string): boolean {
  return IDENTIFIER.test(name) && !RESERVED.test(name);
}

/** Any other name that must reach the object unchanged. `isSection` says that a section has it too. */
export function quoteSymbol(name: string, isSection: boolean): string {
  if (!isSection && !UNQUOTABLE.test(name) && !RESERVED.test(name)) return `"${name}"`;
  throw new CompileError(`the name @${quoteName(name)} cannot be written in assembly text`, {
    notes: ["an object file can hold it: use -filetype=obj or -c"],
  });
}
