// Writes GNU assembly text, from which `as` makes the same program as the object output does.
import { nameToBytes } from "@ordo/core";
import { type FrameDirective, PointerEncoding, SectionFlag, SectionType, type SourcePosition } from "@ordo/elf";
import type { OutputBase, Section } from "../output.ts";
import type { SectionTable } from "../sections.ts";
import type { AssemblySymbol, Expression, SymbolTable } from "../symbol.ts";
import { quoteBytes, spellSectionName, spellSymbol } from "./spelling.ts";

/** The letters of a `.section` directive. */
export const SECTION_FLAG_LETTERS: Readonly<Record<string, number>> = {
  a: SectionFlag.Alloc,
  w: SectionFlag.Write,
  x: SectionFlag.Execute,
  M: SectionFlag.Merge,
  S: SectionFlag.Strings,
  T: SectionFlag.Tls,
  R: SectionFlag.Retain,
};

/** The types of a `.section` directive. */
export const SECTION_TYPE_NAMES: Readonly<Record<number, string>> = {
  [SectionType.Progbits]: "progbits",
  [SectionType.Nobits]: "nobits",
  [SectionType.Note]: "note",
  [SectionType.InitArray]: "init_array",
  [SectionType.FiniArray]: "fini_array",
  [SectionType.PreinitArray]: "preinit_array",
};

/** The directive for each change in unwinding. Its operands are the register, then the offset. */
export const FRAME_DIRECTIVE_NAMES: Readonly<Record<FrameDirective["kind"], string>> = {
  cfa: ".cfi_def_cfa",
  "cfa-offset": ".cfi_def_cfa_offset",
  "cfa-register": ".cfi_def_cfa_register",
  adjust: ".cfi_adjust_cfa_offset",
  saved: ".cfi_offset",
  restored: ".cfi_restore",
  undefined: ".cfi_undefined",
  remember: ".cfi_remember_state",
  "restore-state": ".cfi_restore_state",
};

const DATA_DIRECTIVES: Readonly<Record<number, string>> = { 1: ".byte", 2: ".short", 4: ".long", 8: ".quad" };
const SYMBOL_TYPE_NAMES: Readonly<Record<string, string>> = {
  function: "function",
  object: "object",
  tls: "tls_object",
  ifunc: "gnu_indirect_function",
};
const BYTES_A_LINE = 64;

/** The output that makes assembly text. */
export class TextOutput implements OutputBase {
  readonly kind = "text";
  current: Section = null!;
  private readonly symbols: SymbolTable;
  private readonly sections: SectionTable;
  private readonly lines: string[] = [];
  private readonly spellings = new Map<AssemblySymbol, string>();

  /** @internal */
  constructor(symbols: SymbolTable, sections: SectionTable) {
    this.sections = sections;
    this.symbols = symbols;
  }

  /** Writes an instruction or directive. */
  line(text: string): void {
    this.lines.push(`\t${text}`);
  }

  /** How the text spells a symbol. */
  name(symbol: AssemblySymbol): string {
    let spelling = this.spellings.get(symbol);
    if (spelling === undefined) {
      spelling = spellSymbol(symbol, this.symbols, this.sections);
      this.spellings.set(symbol, spelling);
    }
    return spelling;
  }

  /** How the text spells an expression. */
  expression({ symbol, modifier, minus, addend }: Expression): string {
    if (symbol === undefined && minus === undefined) return String(addend);
    const head = symbol === undefined ? "0" : this.name(symbol) + (modifier === "" ? "" : `@${modifier}`);
    return head + (minus === undefined ? "" : `-${this.name(minus)}`) + (addend > 0 ? `+${addend}` : addend || "");
  }

  switchTo(section: Section): void {
    if (section === this.current) return;
    this.current = section;
    const { name, flags, type, entrySize, group } = section;
    const letters = Object.keys(SECTION_FLAG_LETTERS).filter((letter) => flags & SECTION_FLAG_LETTERS[letter]);
    const fields = [spellSectionName(name), `"${letters.join("")}${group === undefined ? "" : "G"}"`];
    fields.push(`@${SECTION_TYPE_NAMES[type]}`);
    if (flags & SectionFlag.Merge) fields.push(String(entrySize));
    if (group !== undefined) fields.push(spellSectionName(group), "comdat");
    this.line(`.section ${fields}`);
  }

  label(symbol: AssemblySymbol): void {
    this.define(symbol);
    this.lines.push(`${this.name(symbol)}:`);
  }

  equate(symbol: AssemblySymbol, value: Expression): void {
    this.define(symbol);
    this.line(`.set ${this.name(symbol)}, ${this.expression(value)}`);
  }

  common(symbol: AssemblySymbol, size: number, align: number): void {
    this.define(symbol);
    this.line(`.comm ${this.name(symbol)}, ${size}, ${align}`);
  }

  setSize(symbol: AssemblySymbol, size: Expression): void {
    if (!symbol.isTemporary) this.line(`.size ${this.name(symbol)}, ${this.expression(size)}`);
  }

  align(align: number, maxPadding = align): void {
    if (align > 1 && maxPadding > 0) this.line(`.balign ${align}${maxPadding < align - 1 ? `,,${maxPadding}` : ""}`);
  }

  bytes(bytes: Uint8Array): void {
    for (let i = 0; i < bytes.length; i += BYTES_A_LINE)
      this.line(`.ascii ${quoteBytes(bytes.subarray(i, i + BYTES_A_LINE))}`);
  }

  zeros(count: number): void {
    if (count > 0) this.line(`.zero ${count}`);
  }

  integer(value: number | bigint, size: number): void {
    for (let done = 0; done < size; ) {
      const piece = 1 << (31 - Math.clz32(Math.min(size - done, 8)));
      this.line(`${DATA_DIRECTIVES[piece]} ${BigInt.asUintN(8 * piece, BigInt(value) >> BigInt(8 * done))}`);
      done += piece;
    }
  }

  value(value: Expression, size: number): void {
    this.line(`${DATA_DIRECTIVES[size]} ${this.expression(value)}`);
  }

  ulebDistance(start: AssemblySymbol, end: AssemblySymbol): void {
    this.line(`.uleb128 ${this.name(end)}-${this.name(start)}`);
  }

  beginFrame(): void {
    this.line(".cfi_startproc");
  }

  frame(directive: FrameDirective): void {
    const name = FRAME_DIRECTIVE_NAMES[directive.kind];
    switch (directive.kind) {
      case "cfa":
      case "saved":
        this.line(`${name} ${directive.register}, ${directive.offset}`);
        break;
      case "cfa-offset":
      case "adjust":
        this.line(`${name} ${directive.offset}`);
        break;
      case "remember":
      case "restore-state":
        this.line(name);
        break;
      default:
        this.line(`${name} ${directive.register}`);
    }
  }

  setPersonality(pointer: AssemblySymbol, table: AssemblySymbol): void {
    this.line(`.cfi_personality ${PointerEncoding.IndirectRelative}, ${this.name(pointer)}`);
    this.line(`.cfi_lsda ${PointerEncoding.Relative}, ${this.name(table)}`);
  }

  endFrame(): void {
    this.line(".cfi_endproc");
  }

  declareFile(file: number, path: string): void {
    this.line(`.file ${file} ${quoteBytes(nameToBytes(path))}`);
  }

  locate({ file, line, column }: SourcePosition): void {
    this.line(`.loc ${file} ${line} ${column}`);
  }

  /** @internal */
  finish(): Uint8Array {
    for (const symbol of this.spellings.keys()) {
      if (!symbol.isDefined && (symbol.binding === "weak" || symbol.visibility !== "default")) this.declare(symbol);
    }
    return nameToBytes(`${this.lines.join("\n")}\n`);
  }

  private define(symbol: AssemblySymbol): void {
    symbol.isDefined = true;
    if (symbol.isTemporary) return;
    this.declare(symbol);
    if (symbol.type !== "none") this.line(`.type ${this.name(symbol)}, @${SYMBOL_TYPE_NAMES[symbol.type]}`);
  }

  private declare(symbol: AssemblySymbol): void {
    if (symbol.binding !== "local") this.line(`${symbol.binding === "weak" ? ".weak" : ".globl"} ${this.name(symbol)}`);
    if (symbol.visibility !== "default") this.line(`.${symbol.visibility} ${this.name(symbol)}`);
  }
}
