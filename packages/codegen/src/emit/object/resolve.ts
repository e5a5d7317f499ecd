// Turns laid-out sections into an ELF object: fixups whose values are known are applied, the rest become
// relocations, and the symbol table gets what is named or still needed.
import { CompileError, nameToBytes } from "@ordo/core";
import {
  type ElfObject,
  ElfSection,
  ElfSymbol,
  SectionFlag,
  type SectionGroup,
  SpecialSection,
  SymbolBinding,
  SymbolType,
  SymbolVisibility,
  storeInteger,
} from "@ordo/elf";
import type { FixupKind, ObjectFormat } from "../format.ts";
import type { AssemblySymbol, Expression, SymbolTable } from "../symbol.ts";
import { type Fixup, type ObjectSection, offsetOf } from "./section.ts";

/** A name of the IR as ELF holds it: one byte a character. */
export function toByteString(name: string): string {
  return /^[ -~]*$/.test(name) ? name : Array.from(nameToBytes(name), (byte) => String.fromCharCode(byte)).join("");
}

/** The object that holds `sections`. */
export function resolveObject(
  sections: readonly ObjectSection[],
  symbols: SymbolTable,
  format: ObjectFormat,
): ElfObject {
  return new Resolver(symbols, format).resolve(sections);
}

const describe = (symbol: AssemblySymbol | undefined): string =>
  symbol?.name ? JSON.stringify(symbol.name) : "a label";

class Resolver {
  private readonly table: SymbolTable;
  private readonly format: ObjectFormat;
  private readonly sections = new Map<ObjectSection, ElfSection>();
  private readonly sectionSymbols = new Map<ObjectSection, ElfSymbol>();
  /** By id. */
  private readonly symbols: (ElfSymbol | undefined)[];
  private readonly groups = new Map<string, SectionGroup>();
  private readonly listed: ElfSymbol[] = [];

  constructor(table: SymbolTable, format: ObjectFormat) {
    this.table = table;
    this.format = format;
    this.symbols = new Array(table.count);
  }

  resolve(sections: readonly ObjectSection[]): ElfObject {
    for (const contents of sections) this.sections.set(contents, assemble(contents));
    for (const symbol of this.table.named) if (symbol.isDefined && !symbol.isTemporary) this.list(symbol);
    for (const [contents, section] of this.sections) {
      if (contents.section.group !== undefined) section.group = this.group(contents.section.group, section);
      const { fixups } = contents;
      for (let index = 0; index < fixups.length; index++) this.apply(fixups[index], contents, section);
      if (section.relocations.length > 1) section.relocations.sort((a, b) => a.offset - b.offset);
    }
    return { machine: this.format.machine, sections: [...this.sections.values()], symbols: this.listed };
  }

  private group(name: string, member: ElfSection): SectionGroup {
    if (!this.groups.has(name)) {
      const namesake = this.table.find(name);
      const signature = namesake?.isDefined ? this.list(namesake) : this.listAtStart(toByteString(name), member);
      this.groups.set(name, { signature, isComdat: true });
    }
    return this.groups.get(name)!;
  }

  private apply(fixup: Fixup, contents: ObjectSection, section: ElfSection): void {
    const offset = contents.offsetAt(fixup.position, fixup.part);
    const value = fold(fixup.value);
    const { symbol, minus } = value;
    if (symbol === undefined && minus === undefined && !fixup.kind?.isRelative) {
      if (fixup.kind === undefined) storeInteger(section.bytes, offset, fixup.size, value.addend);
      else patch(fixup.kind, section, offset, value.addend);
      return;
    }
    // Subtracting a label of this section is subtracting the field's own address, give or take a known distance.
    const kind = fixup.kind ?? this.format.dataFixup(fixup.size, minus !== undefined, value.modifier);
    if (
      symbol === undefined ||
      kind === undefined ||
      (minus !== undefined && (fixup.kind || minus.section !== contents))
    ) {
      const wanted = describe(symbol) + (minus === undefined ? "" : ` minus ${describe(minus)}`);
      throw new CompileError(`no relocation can express ${wanted} at offset ${offset} of ${section.name}`);
    }
    const addend = value.addend + (minus === undefined ? 0 : offset - offsetOf(minus));
    if (kind.isRelative && contents.isNear(symbol)) patch(kind, section, offset, offsetOf(symbol) + addend - offset);
    else this.relocate(section, offset, kind, symbol, addend);
  }

  private relocate(section: ElfSection, offset: number, kind: FixupKind, target: AssemblySymbol, addend: number): void {
    const home = target.section;
    // In a merged section, the linker finds the entry that is meant from the symbol, before it adds anything.
    const isByOffset =
      home !== undefined &&
      target.binding === "local" &&
      target.type !== "ifunc" &&
      !kind.needsSymbol &&
      (home.section.flags & SectionFlag.Merge) === 0;
    const symbol = isByOffset ? this.sectionSymbol(home) : this.list(target);
    const total = isByOffset ? addend + offsetOf(target) : addend;
    const { hasAddends } = this.format.machine;
    if (!hasAddends) patch(kind, section, offset, total);
    section.relocations.push({ offset, type: kind.type, symbol, addend: hasAddends ? total : 0 });
  }

  private sectionSymbol(contents: ObjectSection): ElfSymbol {
    let symbol = this.sectionSymbols.get(contents);
    if (symbol === undefined) {
      symbol = this.listAtStart("", this.sections.get(contents)!);
      symbol.type = SymbolType.section;
      this.sectionSymbols.set(contents, symbol);
    }
    return symbol;
  }

  private listAtStart(name: string, section: ElfSection): ElfSymbol {
    const symbol = new ElfSymbol(name);
    symbol.section = section;
    this.listed.push(symbol);
    return symbol;
  }

  private list(source: AssemblySymbol): ElfSymbol {
    let symbol = this.symbols[source.id];
    if (symbol !== undefined) return symbol;
    if (source.isTemporary && !source.isDefined)
      throw new CompileError(`${describe(source)} is used but never defined`);
    symbol = new ElfSymbol(source.name === "" ? `.L${source.id}` : toByteString(source.name));
    symbol.binding = SymbolBinding[source.binding === "local" && !source.isDefined ? "global" : source.binding];
    symbol.visibility = SymbolVisibility[source.visibility];
    symbol.type = SymbolType[source.isDefined || source.type === "tls" ? source.type : "none"];
    symbol.size = source.size === undefined ? 0 : fold(source.size).addend;
    if (source.section !== undefined) {
      symbol.section = this.sections.get(source.section);
      symbol.value = offsetOf(source);
      if (source.section.section.flags & SectionFlag.Tls) symbol.type = SymbolType.tls;
    } else if (source.isDefined) {
      symbol.special = source.commonAlign > 0 ? SpecialSection.Common : SpecialSection.Absolute;
      symbol.value = source.commonAlign || fold(source.equals!).addend;
    }
    this.symbols[source.id] = symbol;
    this.listed.push(symbol);
    return symbol;
  }
}

function assemble(contents: ObjectSection): ElfSection {
  const { name, type, flags, entrySize } = contents.section;
  const section = new ElfSection(toByteString(name), type, flags);
  const bytes = contents.assemble();
  if (contents.hasBytes) section.bytes = bytes;
  else if (bytes.some((byte) => byte !== 0)) throw new CompileError(`the section ${name} can hold only zeros`);
  section.size = bytes.length + contents.reserved;
  section.align = contents.align;
  section.entrySize = entrySize;
  return section;
}

function patch(kind: FixupKind, section: ElfSection, offset: number, value: number): void {
  if (kind.patch(section.bytes, offset, value)) return;
  throw new CompileError(`the value ${value} does not fit its field at offset ${offset} of ${section.name}`);
}

/** Replaces the distance between two labels of a section, and a symbol that stands for a number, by that number. */
function fold(value: Expression): Expression {
  const { symbol, minus, modifier } = value;
  if (symbol?.section !== undefined && symbol.section === minus?.section) {
    return { symbol: undefined, addend: value.addend + offsetOf(symbol) - offsetOf(minus), modifier, minus: undefined };
  }
  if (symbol?.equals === undefined || symbol.section !== undefined) return value;
  return { symbol: undefined, addend: value.addend + fold(symbol.equals).addend, modifier, minus };
}

const MAX_ALIAS_CHAIN = 1000;

/** Gives an alias the place that it stands for, unless it stands for a number. */
export function placeAlias(alias: AssemblySymbol): void {
  let target = alias;
  let addend = 0;
  for (let steps = 0; target.section === undefined; steps++) {
    const { equals } = target;
    const isNumber = equals !== undefined && (equals.symbol === undefined || equals.minus !== undefined);
    if (isNumber && equals.symbol?.section === equals.minus?.section && (!equals.symbol || equals.symbol.section))
      return;
    if (equals === undefined || isNumber || steps === MAX_ALIAS_CHAIN) {
      throw new CompileError(`${describe(alias)} stands for something that this module does not define`);
    }
    addend += equals.addend;
    target = equals.symbol!;
  }
  alias.section = target.section;
  alias.position = target.position + addend;
  alias.part = target.part;
}
