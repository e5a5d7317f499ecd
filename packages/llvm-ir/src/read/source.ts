// The bytes of a source file, and places in them.
import { CompileError, type SourceLocation } from "@ordo/core";

/** Offsets are kept in 32-bit integers. */
const MAX_SOURCE_BYTES = 2 ** 30;
const NEWLINE = 10;

/** Files that are often mistaken for IR text, by their first bytes. */
const OTHER_FORMATS: readonly (readonly [readonly number[], string, string])[] = [
  [
    [0x42, 0x43, 0xc0, 0xde],
    "LLVM bitcode",
    "turn it into text with llvm-dis, or have clang write text with -S -emit-llvm",
  ],
  [[0xde, 0xc0, 0x17, 0x0b], "LLVM bitcode", "turn it into text with llvm-dis"],
  [[0x7f, 0x45, 0x4c, 0x46], "an ELF object or executable", "have clang write IR with -S -emit-llvm"],
];

const startsWith = (bytes: Uint8Array, prefix: readonly number[]): boolean =>
  prefix.every((byte, i) => bytes[i] === byte);

function toUtf8(input: string | Uint8Array): Uint8Array {
  if (typeof input === "string") return toUtf8(new TextEncoder().encode(input));
  if (startsWith(input, [0xef, 0xbb, 0xbf])) return toUtf8(input.subarray(3));
  if (startsWith(input, [0xff, 0xfe])) return toUtf8(new TextDecoder("utf-16le").decode(input));
  if (startsWith(input, [0xfe, 0xff])) return toUtf8(new TextDecoder("utf-16be").decode(input));
  // A plain view, whatever subclass was passed, keeps the lexer monomorphic.
  return new Uint8Array(input.buffer, input.byteOffset, input.length);
}

/** IR text in UTF-8, with the name that errors give it. */
export class Source {
  readonly fileName: string;
  readonly bytes: Uint8Array;

  constructor(input: string | Uint8Array, fileName: string) {
    this.fileName = fileName;
    const refuse = (message: string, note: string): CompileError =>
      new CompileError(message, { location: { file: fileName, line: 1, column: 1 }, notes: [note] });
    if (input.length > MAX_SOURCE_BYTES) throw refuse("the input is larger than 1 GiB", "split the module");
    this.bytes = toUtf8(input);
    for (const [magic, format, remedy] of OTHER_FORMATS) {
      if (startsWith(this.bytes, magic)) throw refuse(`this is ${format}, not LLVM IR text`, remedy);
    }
    if (this.bytes[0] === 0 || this.bytes[1] === 0) {
      throw refuse("this is binary data, or UTF-16 without a byte-order mark", "save IR text as UTF-8");
    }
  }

  locate(offset: number): SourceLocation {
    const { bytes } = this;
    let line = 1;
    let start = 0;
    for (let at = bytes.indexOf(NEWLINE); at >= 0 && at < offset; at = bytes.indexOf(NEWLINE, at + 1)) {
      line++;
      start = at + 1;
    }
    const end = bytes.indexOf(NEWLINE, offset);
    const text = this.text(start, Math.min(end < 0 ? bytes.length : end, offset + 1000)).replace(/\r$/, "");
    return { file: this.fileName, line, column: this.text(start, offset).length + 1, text };
  }

  text(start: number, end: number): string {
    return decoder.decode(this.bytes.subarray(start, end));
  }

  /** Whether the start of the file has the marks of C or C++. */
  get looksLikeC(): boolean {
    return /^\s*(#\s*(include|define|if|pragma)|\/\/|typedef\b|(static |extern )?(int|void|char|struct)\b)/m.test(
      this.text(0, 4096),
    );
  }
}

const decoder = new TextDecoder();
