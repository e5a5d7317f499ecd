// The sections that an object format adds to a compiled module, such as unwind tables. Each is made once, as bytes
// and the addresses among them, and serves objects and text alike.
import { ByteWriter } from "./bytes.ts";
import type { CompiledModule } from "./compiled.ts";
import { newOutput } from "./new-output.ts";
import { newSection, type Section } from "./section.ts";
import { AssemblySymbol, addressOf, type Expression } from "./symbol.ts";

/** The bytes of a section that mentions symbols. */
export class Table extends ByteWriter {
  /** @internal */
  readonly section: Section;
  /** @internal */
  readonly alignment: number;
  /** The label of its first byte. */
  readonly start: AssemblySymbol;
  /** @internal */
  readonly references: { readonly offset: number; readonly size: number; readonly value: Expression }[] = [];
  /** In text, the assembler makes the line table. These are the files that it must list beyond those of the rows. */
  readonly files: Map<number, string> = new Map();

  constructor(name: string, flags = "", alignment = 1) {
    super();
    this.section = newSection(name, { flags });
    this.alignment = alignment;
    this.start = new AssemblySymbol("", -1, true);
    this.start.spelling = `.LB${name.replaceAll("-", "_")}`;
  }

  /** Writes a field that holds `value`. */
  value(value: Expression, size: number): void {
    this.valueAt(this.length, value, size);
    this.zeros(size);
  }

  /** Has a field of zeros hold `value`. */
  valueAt(offset: number, value: Expression, size: number): void {
    this.references.push({ offset, size, value });
  }

  /** Writes a field that holds the address of `symbol`, or its distance from the field. */
  reference(symbol: AssemblySymbol, size: number, isRelative = false): void {
    this.value(
      isRelative ? { symbol, addend: -this.length, modifier: "", minus: this.start } : addressOf(symbol),
      size,
    );
  }

  /** Writes a record that starts with its own length, in four bytes. */
  record(writeBody: () => void): void {
    const start = this.length;
    this.zeros(4);
    writeBody();
    this.patch(start, 4, this.length - start - 4);
  }
}

/** `module` with a section for each table. */
export function withTables(module: CompiledModule, tables: readonly Table[]): CompiledModule {
  const output = newOutput(module.text === undefined ? "object" : "assembly", module.machine);
  for (const { section, alignment, start, bytes, references, files } of tables) {
    if (output.kind === "assembly") for (const [number, path] of files) output.declareFile(number, path);
    output.switchTo(section);
    output.align(alignment);
    output.label(start);
    if (output.kind === "object") output.code.room(bytes.length);
    let copied = 0;
    for (const { offset, size, value } of references.sort((a, b) => a.offset - b.offset)) {
      if (output.kind === "object") output.code.copy(bytes, copied, offset);
      else output.bytes(bytes.subarray(copied, offset));
      output.value(value, size);
      copied = offset + size;
    }
    output.bytes(bytes.subarray(copied));
  }
  const { text, sections } = output.finish(module.source);
  return { ...module, text: module.text?.concat(text!), sections: module.sections.concat(sections) };
}
