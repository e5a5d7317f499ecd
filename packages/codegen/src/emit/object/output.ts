// Assembles straight into an object: no text is made and none is parsed.
import { CompileError } from "@ordo/core";
import {
  type ByteWriter,
  type CompilationUnit,
  type FrameDirective,
  lineTables,
  type SourcePosition,
  type Table,
  unwindTable,
  writeObject,
} from "@ordo/elf";
import type { FixupKind, ObjectFormat, RelaxableBranch } from "../format.ts";
import type { OutputBase, Section } from "../output.ts";
import type { SectionTable } from "../sections.ts";
import { type AssemblySymbol, addressOf, type Expression, type SymbolTable } from "../symbol.ts";
import { placeAlias, resolveObject } from "./resolve.ts";
import { ObjectSection, offsetOf } from "./section.ts";

/** A place in a function. `offset` is a position in the fixed bytes until the function is measured. */
interface Mark {
  offset: number;
  readonly part: number;
}

interface FunctionRecord {
  readonly start: AssemblySymbol;
  readonly end: AssemblySymbol;
  size: number;
  readonly steps: (Mark & { readonly directive: FrameDirective })[];
  readonly rows: (Mark & { readonly position: SourcePosition })[];
  personality: AssemblySymbol | undefined;
  exceptionTable: AssemblySymbol | undefined;
}

/** The output that makes an ELF object. */
export class ObjectOutput implements OutputBase {
  readonly kind = "object";
  /** The bytes of the current section, for an encoder to append to. */
  code: ByteWriter = null!;
  private contents: ObjectSection = null!;
  private readonly format: ObjectFormat;
  private readonly symbols: SymbolTable;
  private readonly sectionTable: SectionTable;
  private readonly sections = new Map<Section, ObjectSection>();
  private readonly functions: FunctionRecord[] = [];
  private readonly aliases: AssemblySymbol[] = [];
  private openFunction: FunctionRecord | undefined = undefined;

  /** @internal */
  constructor(format: ObjectFormat, symbols: SymbolTable, sections: SectionTable) {
    this.format = format;
    this.symbols = symbols;
    this.sectionTable = sections;
  }

  /** Marks the field that is written next as one to fill in with `value`. */
  fixup(kind: FixupKind, value: Expression): void {
    const { contents } = this;
    contents.fixups.push({ position: contents.position, part: contents.partCount, kind, size: 0, value });
  }

  /** Writes the shortest form of a branch that reaches `target`. */
  branch(branch: RelaxableBranch, target: AssemblySymbol): void {
    this.contents.addBranch(branch, target);
  }

  get current(): Section {
    return this.contents.section;
  }

  switchTo(section: Section): void {
    let contents = this.sections.get(section);
    if (contents === undefined) {
      contents = new ObjectSection(section, this.format);
      this.sections.set(section, contents);
    }
    this.contents = contents;
    this.code = contents.fixed;
  }

  label(symbol: AssemblySymbol): void {
    define(symbol);
    const { contents } = this;
    symbol.section = contents;
    symbol.position = contents.position;
    symbol.part = contents.partCount;
  }

  equate(symbol: AssemblySymbol, value: Expression): void {
    define(symbol);
    symbol.equals = value;
    this.aliases.push(symbol);
  }

  common(symbol: AssemblySymbol, size: number, align: number): void {
    define(symbol);
    symbol.commonAlign = align;
    symbol.size = addressOf(undefined, size);
  }

  setSize(symbol: AssemblySymbol, size: Expression): void {
    symbol.size = size;
  }

  align(align: number, maxPadding = align): void {
    if (align > 1) this.contents.addPadding(align, maxPadding);
  }

  bytes(bytes: Uint8Array): void {
    this.code.append(bytes);
  }

  zeros(count: number): void {
    if (this.contents.hasBytes) this.code.zeros(count);
    else this.contents.reserved += count;
  }

  integer(value: number | bigint, size: number): void {
    this.code.integer(value, size);
  }

  value(value: Expression, size: number): void {
    const { contents } = this;
    contents.fixups.push({ position: contents.position, part: contents.partCount, kind: undefined, size, value });
    this.code.zeros(size);
  }

  ulebDistance(start: AssemblySymbol, end: AssemblySymbol): void {
    this.contents.addUleb(start, end);
  }

  beginFrame(): void {
    const start = this.symbols.newLabel();
    const end = this.symbols.newLabel();
    this.openFunction = { start, end, size: 0, steps: [], rows: [], personality: undefined, exceptionTable: undefined };
    this.label(start);
  }

  frame(directive: FrameDirective): void {
    this.function.steps.push({ offset: this.contents.position, part: this.contents.partCount, directive });
  }

  setPersonality(pointer: AssemblySymbol, table: AssemblySymbol): void {
    this.function.personality = pointer;
    this.function.exceptionTable = table;
  }

  endFrame(): void {
    this.label(this.function.end);
    this.functions.push(this.function);
    this.openFunction = undefined;
  }

  declareFile(): void {}

  locate(position: SourcePosition): void {
    this.function.rows.push({ offset: this.contents.position, part: this.contents.partCount, position });
  }

  /** @internal */
  finish(unit: CompilationUnit): Uint8Array {
    for (const alias of this.aliases) placeAlias(alias);
    for (const contents of this.sections.values()) if (contents.isCode) contents.layOut();
    for (const record of this.functions) measure(record);
    this.writeUnwindTable();
    this.writeLineTables(unit);
    for (const contents of this.sections.values()) if (!contents.isCode) contents.layOut();
    return writeObject(resolveObject([...this.sections.values()], this.symbols, this.format));
  }

  private get function(): FunctionRecord {
    if (this.openFunction?.start.section === this.contents) return this.openFunction;
    throw new CompileError("unwind information stands outside the code of a function");
  }

  private writeUnwindTable(): void {
    if (this.functions.length === 0) return;
    const wordSize = this.format.machine.bits / 8;
    this.switchTo(this.sectionTable.named(".eh_frame"));
    this.align(wordSize);
    this.writeTable(unwindTable(this.functions, this.format.unwind, wordSize));
  }

  private writeLineTables(unit: CompilationUnit): void {
    const sequences = this.functions.filter((record) => record.rows.length > 0);
    if (sequences.length === 0) return;
    const startOf = (name: string): AssemblySymbol => {
      const start = this.symbols.newLabel();
      this.switchTo(this.sectionTable.named(name));
      this.label(start);
      return start;
    };
    for (const [name, table] of lineTables(unit, sequences, this.format.machine.bits / 8, startOf)) {
      this.switchTo(this.sectionTable.named(name));
      this.writeTable(table);
    }
  }

  private writeTable(table: Table<AssemblySymbol>): void {
    const { position, partCount: part, fixups } = this.contents;
    for (const { offset, size, target, addend, isRelative } of table.references) {
      const kind = this.format.dataFixup(size, isRelative, "");
      fixups.push({ position: position + offset, part, kind, size, value: addressOf(target, addend) });
    }
    this.code.append(table.bytes);
  }
}

function define(symbol: AssemblySymbol): void {
  if (symbol.isDefined) throw new CompileError(`the symbol ${JSON.stringify(symbol.name)} is defined twice`);
  symbol.isDefined = true;
}

function measure(record: FunctionRecord): void {
  const section = record.start.section!;
  const start = offsetOf(record.start);
  record.size = offsetOf(record.end) - start;
  measureMarks(record.steps, section, start);
  measureMarks(record.rows, section, start);
}

function measureMarks(marks: readonly Mark[], section: ObjectSection, start: number): void {
  for (let i = 0; i < marks.length; i++) marks[i].offset = section.offsetAt(marks[i].offset, marks[i].part) - start;
}
