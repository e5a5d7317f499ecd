// Goes over the relocations twice: before layout, to learn which slots, stubs and copies they need, and after it, to
// fill in their fields.
import {
  type ElfSection,
  ElfSymbol,
  type Relocation,
  SectionFlag,
  SpecialSection,
  SymbolBinding,
  SymbolType,
} from "../object/model.ts";
import { LinkError, type LinkRequest, type LinkTarget, printable, type RelocationRule } from "./contract.ts";
import { type Indirection, isFunction, type Referent } from "./indirection.ts";
import type { Layout } from "./layout.ts";
import { GlobalName, type Resolution } from "./resolution.ts";

const NO_RELOCATION = 0;

const isFixed = ({ section }: ElfSymbol): boolean => section === undefined;

function originOf({ origin }: RelocationRule, field: number, table: number): number {
  if (origin === "zero") return 0;
  const address = origin === "field" || origin === "page" ? field : table;
  return origin === "page" || origin === "table-page" ? address - (address % 4096) : address;
}

/** Relocates the sections of a link. */
export class Relocator {
  private readonly target: LinkTarget;
  private readonly kind: LinkRequest["kind"];
  private readonly resolution: Resolution;
  private readonly layout: Layout;
  private readonly indirection: Indirection;

  constructor(
    target: LinkTarget,
    { kind }: LinkRequest,
    resolution: Resolution,
    layout: Layout,
    indirection: Indirection,
  ) {
    this.target = target;
    this.kind = kind;
    this.resolution = resolution;
    this.layout = layout;
    this.indirection = indirection;
  }

  /** Why the section cannot be loaded at just any address, if it cannot. */
  obstacleToMoving(section: ElfSection): LinkError | undefined {
    for (const [relocation, rule, referent] of this.loadedRelocations(section)) {
      if (this.isMovable(section, rule, referent)) continue;
      const problem = "is used by code that is not position-independent";
      return this.error(section, relocation, problem, "compile it with -fPIC");
    }
    return undefined;
  }

  /** Adds what the section's relocations need. */
  scan(section: ElfSection): void {
    const { indirection } = this;
    for (const [relocation, rule, referent] of this.loadedRelocations(section)) {
      const { quantity } = rule;
      const isPointer = this.isPointerInData(section, rule);
      this.checkThreadLocality(section, relocation, rule, referent);
      if (typeof quantity === "object") indirection.slot(quantity.slot, referent);
      else if (referent instanceof GlobalName && quantity === "call") indirection.addStub(referent);
      else if (referent instanceof ElfSymbol || !isPointer) indirection.fixAddress(referent);
      if (isPointer) indirection.addPointer(section, relocation.offset, referent, this.addendOf(section, relocation));
    }
  }

  /** Those that mean some symbol when the program runs. */
  private *loadedRelocations(section: ElfSection): Iterable<[Relocation, RelocationRule, Referent]> {
    for (const relocation of section.flags & SectionFlag.Alloc ? section.relocations : []) {
      if (relocation.type === NO_RELOCATION) continue;
      const rule = this.ruleOf(section, relocation);
      const referent = this.referentOf(section, relocation, rule);
      if (rule.quantity === "table" || rule.quantity === "none") continue;
      if (referent instanceof GlobalName || !this.isDropped(referent)) yield [relocation, rule, referent];
    }
  }

  private isMovable(section: ElfSection, rule: RelocationRule, referent: Referent): boolean {
    const { quantity, origin } = rule;
    const { stubsNeedTable } = this.target;
    if (quantity === "thread-offset" || quantity === "block-offset")
      return this.kind !== "library" || (quantity === "block-offset" && referent instanceof ElfSymbol);
    const isIndirectFunction = referent instanceof ElfSymbol && referent.type === SymbolType.ifunc;
    if (isIndirectFunction && stubsNeedTable && quantity !== "call") return false;
    if (quantity !== "address") return origin !== "zero";
    if (this.isPointerInData(section, rule)) return true;
    // A symbol that is in no section stays where it is.
    if (referent instanceof ElfSymbol) return (origin === "zero") === isFixed(referent);
    return origin !== "zero" && this.kind !== "library" && !(stubsNeedTable && isFunction(referent.shared!));
  }

  /** Fills in the fields of a section, whose place in the executable is `bytes`. */
  apply(section: ElfSection, bytes: Uint8Array): void {
    const { layout } = this;
    const [start, table] = [layout.addressOf(section), layout.addressOf(this.indirection.table)];
    const isLoaded = (section.flags & SectionFlag.Alloc) !== 0;
    for (const relocation of section.relocations) {
      if (relocation.type === NO_RELOCATION) continue;
      const { offset } = relocation;
      const rule = this.ruleOf(section, relocation);
      const referent = this.referentOf(section, relocation, rule);
      if (referent instanceof GlobalName && (!isLoaded || this.isPointerInData(section, rule))) continue;
      if (referent instanceof ElfSymbol && this.isDropped(referent)) {
        if (isLoaded && section.name !== ".eh_frame" && section.name !== ".gcc_except_table") {
          throw this.error(section, relocation, "is in a section that is dropped");
        }
        // A pair of zeros would end a list of ranges.
        rule.write(bytes, offset, section.name === ".debug_ranges" || section.name === ".debug_loc" ? 1 : 0);
        continue;
      }
      const origin = originOf(rule, start + offset, table);
      const value = this.quantity(rule, referent, table) + this.addendOf(section, relocation) - origin;
      if (!rule.write(bytes, offset, value))
        throw this.error(section, relocation, `is out of reach of its ${rule.size}-byte field`);
    }
  }

  /** The address that a relocation mentions, unless that is not in the executable. */
  addressMeant(section: ElfSection, relocation: Relocation): number | undefined {
    if (relocation.symbol.section === undefined || this.isDropped(relocation.symbol)) return undefined;
    return this.layout.symbolAddress(relocation.symbol) + this.addendOf(section, relocation);
  }

  /** Where a call goes, unless that is to a weak symbol that nothing defines. */
  targetOf(section: ElfSection, relocation: Relocation): { referent: Referent; address: number } | undefined {
    const referent = this.referentOf(section, relocation, this.ruleOf(section, relocation));
    const isMissing =
      referent instanceof ElfSymbol &&
      isFixed(referent) &&
      referent.special === SpecialSection.Undefined &&
      referent.binding === SymbolBinding.weak;
    if (isMissing) return undefined;
    return { referent, address: this.indirection.addressOf(referent) + this.addendOf(section, relocation) };
  }

  private quantity({ quantity }: RelocationRule, referent: Referent, table: number): number {
    const { indirection } = this;
    if (typeof quantity === "object") return table + indirection.slot(quantity.slot, referent);
    if (quantity === "table") return table;
    if (quantity === "none") return 0;
    if (quantity === "thread-offset") return indirection.threadOffsetOf(referent as ElfSymbol);
    return quantity === "block-offset"
      ? indirection.blockOffsetOf(referent as ElfSymbol)
      : indirection.addressOf(referent);
  }

  private addendOf(section: ElfSection, relocation: Relocation): number {
    if (this.target.machine.hasAddends) return relocation.addend;
    const { size } = this.ruleOf(section, relocation);
    let addend = (section.bytes[relocation.offset + size - 1] << 24) >> 24;
    for (let i = size - 2; i >= 0; i--) addend = addend * 256 + section.bytes[relocation.offset + i];
    return addend;
  }

  /** An undefined weak symbol stands for itself, at address zero. */
  private referentOf(section: ElfSection, { symbol }: Relocation, rule: RelocationRule): Referent {
    const global = this.resolution.globalOf(symbol);
    if (global === undefined) return symbol;
    const { definition } = global;
    if (!this.resolution.isBoundByLoader(global)) return definition ?? global.reference;
    if (definition === undefined || global.shared !== undefined) return global;
    // A library may reach its own function directly. A variable it may not: the program may use a copy in its place.
    const isDirect = rule.quantity === "address" && !this.isPointerInData(section, rule) && isFunction(definition);
    return isDirect || rule.quantity === "block-offset" || !(section.flags & SectionFlag.Alloc) ? definition : global;
  }

  private isDropped({ section }: ElfSymbol): boolean {
    return section !== undefined && this.layout.ownerOf(section) === undefined;
  }

  private isPointerInData(section: ElfSection, { quantity, origin, size }: RelocationRule): boolean {
    const isPointer = quantity === "address" && origin === "zero" && size * 8 === this.target.machine.bits;
    return isPointer && (section.flags & SectionFlag.Write) !== 0;
  }

  private checkThreadLocality(
    section: ElfSection,
    relocation: Relocation,
    { quantity }: RelocationRule,
    referent: Referent,
  ): void {
    const isShared = referent instanceof GlobalName;
    const home = (isShared ? referent.definition : referent)?.section;
    const shared = isShared ? referent.shared : undefined;
    if (home === undefined && shared === undefined) return;
    const isThreadLocal = shared ? shared.type === SymbolType.tls : (home!.flags & SectionFlag.Tls) !== 0;
    const wanted = typeof quantity === "object" ? quantity.slot : quantity;
    if (isThreadLocal !== (wanted !== "address" && wanted !== "call")) {
      throw this.error(
        section,
        relocation,
        isThreadLocal ? "is thread-local, but is not used as such" : "is not thread-local, but is used as such",
      );
    }
    if (isThreadLocal && shared && (typeof quantity !== "object" || wanted === "thread-block")) {
      throw this.error(section, relocation, "is a library's thread-local variable, but is used as the program's own");
    }
  }

  private ruleOf(section: ElfSection, relocation: Relocation): RelocationRule {
    const { type, offset } = relocation;
    const rule = this.target.rule(type, section.bytes, offset, this.kind === "static");
    if (rule === undefined)
      throw this.error(section, relocation, `has a relocation of type ${type}, which is not supported`);
    if (offset < 0 || offset + rule.size > section.bytes.length)
      throw this.error(section, relocation, "has a relocation outside its section");
    return rule;
  }

  private error(section: ElfSection, { symbol, offset }: Relocation, problem: string, ...notes: string[]): LinkError {
    const file = this.resolution.sections.get(section);
    const place =
      file === undefined ? "a jump that the linker adds" : `offset ${offset} of ${printable(section.name)} in ${file}`;
    return new LinkError(`${printable(symbol.name || (symbol.section?.name ?? ""))} ${problem}`, [
      `it is used at ${place}`,
      ...notes,
    ]);
  }
}
