// Writes GNU assembly text, from which `as` makes the same program as the object output does.
import { type IrFunction, nameToBytes } from "@ordo/core";
import type { CompiledFunction, CompiledModule, SourcePosition } from "../compiled.ts";
import type { FrameDirective } from "../frame.ts";
import { OutputBase } from "../output.ts";
import type { Section } from "../section.ts";
import type { AssemblySymbol, Expression } from "../symbol.ts";
import { quoteBytes, spellSectionName } from "./spelling.ts";

const DATA_DIRECTIVES: Readonly<Record<number, string>> = { 1: ".byte", 2: ".short", 4: ".long", 8: ".quad" };
const SYMBOL_TYPE_NAMES: Readonly<Record<string, string>> = {
  function: "function",
  object: "object",
  tls: "tls_object",
  ifunc: "gnu_indirect_function",
};
const BYTES_A_LINE = 64;

/** The output that makes assembly text. */
export class TextOutput extends OutputBase {
  readonly kind = "assembly";
  private readonly lines: string[] = [];

  /** Writes an instruction or directive. */
  line(text: string): void {
    this.lines.push(`\t${text}`);
  }

  /** Passes on assembly text as it is, so that it may use whatever the assembler knows. */
  verbatim(text: string): void {
    if (text.trim() !== "") this.line(text);
    // The text may end in any section.
    if (/\.(?:section|pushsection|previous|text|data|bss)\b/.test(text)) this.writeSection(this.current);
  }

  /** How the text spells an expression. */
  expression({ symbol, modifier, minus, addend }: Expression): string {
    if (symbol === undefined && minus === undefined) return String(addend);
    const head = symbol === undefined ? "0" : this.name(symbol) + (modifier === "" ? "" : `@${modifier}`);
    return head + (minus === undefined ? "" : `-${this.name(minus)}`) + (addend > 0 ? `+${addend}` : addend || "");
  }

  switchTo(section: Section): void {
    if (section !== this.current) this.writeSection(section);
    this.current = section;
  }

  private writeSection({ name, flags, type, entrySize, linkedTo, group, isComdat, unique }: Section): void {
    const fields = [spellSectionName(name), `"${flags}${group === undefined ? "" : "G"}"`, `@${type}`];
    if (flags.includes("M")) fields.push(String(entrySize));
    if (flags.includes("o")) fields.push(linkedTo === undefined ? "0" : this.name(linkedTo));
    if (group !== undefined) fields.push(spellSectionName(group) + (isComdat ? ",comdat" : ""));
    if (unique !== undefined) fields.push(`unique,${unique}`);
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

  align(align: number, maxPadding: number = align): void {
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

  override beginFunction(source: IrFunction | undefined): CompiledFunction {
    const fn = super.beginFunction(source);
    this.line(".cfi_startproc");
    return fn;
  }

  frame(...[name, ...operands]: FrameDirective): void {
    this.line(`.cfi_${name} ${operands.join(", ")}`.trimEnd());
  }

  override endFunction(): void {
    const { personality, exceptionTable } = this.function.frame;
    super.endFunction();
    if (personality) this.line(`.cfi_personality ${personality.encoding}, ${this.name(personality.symbol)}`);
    if (exceptionTable) this.line(`.cfi_lsda ${exceptionTable.encoding}, ${this.name(exceptionTable.symbol)}`);
    this.line(".cfi_endproc");
  }

  override file(path: string): number {
    if (!this.files.has(path)) this.declareFile(super.file(path), path);
    return super.file(path);
  }

  /** @internal */
  declareFile(number: number, path: string): void {
    this.line(`.file ${number} ${quoteBytes(nameToBytes(path))}`);
  }

  locate({ file, line, column, endsPrologue }: SourcePosition): void {
    this.line(`.loc ${file} ${line} ${column}${endsPrologue ? " prologue_end" : ""}`);
  }

  protected contents(): Pick<CompiledModule, "text" | "sections" | "symbols"> {
    for (const symbol of this.symbols.values()) if (!symbol.isDefined && symbol.spelling !== "") this.declare(symbol);
    return { text: `${this.lines.join("\n")}\n`, sections: [], symbols: this.named };
  }

  protected override define(symbol: AssemblySymbol): void {
    super.define(symbol);
    if (symbol.isTemporary) return;
    this.declare(symbol);
    if (symbol.type !== "none") this.line(`.type ${this.name(symbol)}, @${SYMBOL_TYPE_NAMES[symbol.type]}`);
  }

  private declare(symbol: AssemblySymbol): void {
    if (symbol.binding === "weak" || symbol.binding === "global")
      this.line(`${symbol.binding === "weak" ? ".weak" : ".globl"} ${this.name(symbol)}`);
    if (symbol.visibility !== "default") this.line(`.${symbol.visibility} ${this.name(symbol)}`);
  }
}
