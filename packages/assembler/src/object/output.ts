// Assembles straight into bytes: no text is made and none is parsed.
import type { ByteWriter } from "../bytes.ts";
import type { CompiledModule, SourcePosition } from "../compiled.ts";
import type { FrameDirective } from "../frame.ts";
import type { FixupKind, RelaxableBranch } from "../machine.ts";
import { OutputBase } from "../output.ts";
import type { Section } from "../section.ts";
import type { AssemblySymbol, Expression } from "../symbol.ts";
import { SectionLayout } from "./layout.ts";
import { numberOf, resolveAlias, resolveSection } from "./resolve.ts";

/** The output that makes the sections of an object. */
export class ObjectOutput extends OutputBase {
  readonly kind = "object";
  /** The bytes of the current section, for an encoder to append to. */
  code: ByteWriter = null!;
  private layout: SectionLayout = null!;
  private readonly layouts = new Map<Section, SectionLayout>();
  private readonly aliases: AssemblySymbol[] = [];
  private readonly sizes = new Map<AssemblySymbol, Expression>();

  /** Marks the field that is written next as one to fill in with `value`. */
  fixup(kind: FixupKind, value: Expression): void {
    this.layout.addField(kind, 0, value);
  }

  /** Writes the shortest form of a branch that reaches `target`. */
  branch(branch: RelaxableBranch, target: AssemblySymbol): void {
    this.layout.addBranch(branch, target);
  }

  switchTo(section: Section): void {
    if (!this.layouts.has(section)) this.layouts.set(section, new SectionLayout(section, this.machine));
    this.current = section;
    this.layout = this.layouts.get(section)!;
    this.code = this.layout.fixed;
  }

  label(symbol: AssemblySymbol): void {
    this.define(symbol);
    symbol.section = this.current;
    this.layout.mark(symbol);
  }

  equate(symbol: AssemblySymbol, value: Expression): void {
    this.define(symbol);
    symbol.equals = value;
    this.aliases.push(symbol);
  }

  common(symbol: AssemblySymbol, size: number, align: number): void {
    this.define(symbol);
    symbol.commonAlign = align;
    symbol.size = size;
  }

  setSize(symbol: AssemblySymbol, size: Expression): void {
    this.sizes.set(symbol, size);
  }

  /** `fill` is the byte to pad with, if not the usual. */
  align(align: number, maxPadding: number = align, fill = -1): void {
    if (align > 1) this.layout.addPadding(align, maxPadding, fill);
  }

  bytes(bytes: Uint8Array): void {
    this.code.append(bytes);
  }

  zeros(count: number): void {
    this.layout.addZeros(count);
  }

  integer(value: number | bigint, size: number): void {
    this.code.integer(value, size);
  }

  value(value: Expression, size: number): void {
    this.layout.addField(undefined, size, value);
    this.code.zeros(size);
  }

  ulebDistance(start: AssemblySymbol, end: AssemblySymbol): void {
    this.layout.addUleb(start, end);
  }

  frame(...directive: FrameDirective): void {
    this.function.frame.steps.push(this.layout.mark({ offset: 0, part: 0, directive }));
  }

  locate({ file, line, column, endsPrologue }: SourcePosition): void {
    this.function.rows.push(this.layout.mark({ offset: 0, part: 0, file, line, column, endsPrologue }));
  }

  protected contents(): Pick<CompiledModule, "text" | "sections" | "symbols"> {
    const { aliases, sizes } = this;
    const layouts = [...this.layouts.values()];
    for (const alias of aliases) this.place(alias);
    for (const layout of layouts) if (!layout.measuresOthers) layout.layOut();
    for (const layout of layouts) if (layout.measuresOthers) layout.layOut();
    // A second name for another module's symbol leaves no trace.
    const symbols = this.named.filter(({ isTemporary, equals, binding }) => {
      return !isTemporary && (equals?.symbol?.isDefined !== false || binding !== "local");
    });
    for (const symbol of symbols) if (symbol.equals !== undefined) symbol.offset = numberOf(symbol.equals, symbol);
    for (const [symbol, size] of sizes) symbol.size = numberOf(size, symbol);
    return { text: undefined, sections: layouts.map(resolveSection), symbols };
  }

  /** Makes an alias a label of the place that it stands for, if it stands for one. */
  private place(alias: AssemblySymbol): void {
    const value = resolveAlias(alias.equals!);
    const { symbol, addend, minus } = value;
    alias.equals = value;
    if (symbol?.section === undefined || minus !== undefined) return;
    alias.equals = undefined;
    alias.section = symbol.section;
    this.layouts.get(symbol.section)!.mark(alias);
    alias.offset = symbol.offset + addend;
    alias.part = symbol.part;
    if (addend !== 0) return;
    if (alias.type === "none") alias.type = symbol.type;
    if (!this.sizes.has(alias) && this.sizes.has(symbol)) this.sizes.set(alias, this.sizes.get(symbol)!);
  }
}
