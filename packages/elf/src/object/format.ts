// ELF as an object format: makes an object of a compiled module, as GNU as would of its text. Of the machine it knows
// only the numbers in the header and those that the fixups carry.
import {
  type AssemblySymbol,
  type CompiledModule,
  type CompiledSection,
  type Fixup,
  type ObjectFormat,
  type Section,
  Table,
  withTables,
} from "@ordo/assembler";
import { CompileError, type Module, nameToBytes, quoteName } from "@ordo/core";
import { debugTables, unwindTable } from "@ordo/dwarf";
import {
  type ElfMachine,
  type ElfObject,
  ElfSection,
  ElfSymbol,
  SectionFlag,
  type SectionGroup,
  SectionType,
  SpecialSection,
  SymbolBinding,
  SymbolType,
  SymbolVisibility,
} from "./model.ts";
import { writeObject } from "./write.ts";

/** The GNU properties that a module's code has, each with its mask of features. The linker keeps what all have. */
type PropertiesOf = (module: Module) => readonly (readonly [type: number, features: number])[];

// biome-ignore format: one family a line
const FLAGS: Readonly<Record<string, number>> = {
  a: SectionFlag.Alloc, w: SectionFlag.Write, x: SectionFlag.Execute, T: SectionFlag.Tls,
  M: SectionFlag.Merge, S: SectionFlag.Strings,
  R: SectionFlag.Retain, o: SectionFlag.LinkOrder, e: SectionFlag.Exclude, l: SectionFlag.Large,
};

// biome-ignore format: one family a line
const TYPES = {
  progbits: SectionType.Progbits, nobits: SectionType.Nobits, note: SectionType.Note,
  init_array: SectionType.InitArray, fini_array: SectionType.FiniArray, preinit_array: SectionType.PreinitArray,
} as const;

const STACK_NOTE = ".note.GNU-stack";
const NOTE_GNU_PROPERTY = 5;

/** The ELF objects of a machine. */
export function elfFormat(machine: ElfMachine, propertiesOf: PropertiesOf = () => []): ObjectFormat {
  return {
    write(module) {
      const { source, text, functions, sections } = module;
      const tables = debugTables(module);
      const properties = propertiesOf(source).filter(([, features]) => features !== 0);
      if (properties.length > 0) tables.push(propertyNote(properties, machine.bits / 8));
      // Without this section, linkers make the stack executable. The module's assembly may have asked for that.
      const hasStackNote =
        text?.includes(`.section ${STACK_NOTE}`) ?? sections.some(({ section }) => section.name === STACK_NOTE);
      if (!hasStackNote) tables.push(new Table(STACK_NOTE, source.flag("executable-stack") ? "x" : ""));
      if (text !== undefined) return nameToBytes(withTables(module, tables).text!);
      if (functions.length > 0) tables.push(unwindTable(module));
      return writeObject(new Converter(machine).convert(withTables(module, tables)));
    },
  };
}

function propertyNote(properties: ReturnType<PropertiesOf>, wordSize: number): Table {
  const note = new Table(".note.gnu.property", "a", wordSize);
  for (const field of [4, properties.length * (8 + wordSize), NOTE_GNU_PROPERTY]) note.integer(field, 4);
  note.string("GNU");
  for (const [type, features] of properties) {
    for (const field of [type, 4, features]) note.integer(field, 4);
    note.align(wordSize);
  }
  return note;
}

/** A name as ELF holds it: one byte a character. */
function toByteString(name: string): string {
  if (/^[ -~]*$/.test(name)) return name;
  if (name.includes("\0")) throw new CompileError(`the name ${quoteName(name)} cannot be written in an object file`);
  return Array.from(nameToBytes(name), (byte) => String.fromCharCode(byte)).join("");
}

class Converter {
  private readonly machine: ElfMachine;
  private readonly sections = new Map<Section | undefined, ElfSection>();
  /** A section stands for the symbol at its start. */
  private readonly symbols = new Map<AssemblySymbol | Section | SectionGroup, ElfSymbol>();

  constructor(machine: ElfMachine) {
    this.machine = machine;
  }

  convert(module: CompiledModule): ElfObject {
    const { sections } = this;
    for (const compiled of module.sections) sections.set(compiled.section, convertSection(compiled));
    const byName = new Map(module.symbols.map((symbol) => [symbol.name, this.symbolFor(symbol)]));
    const groups = new Map<string, SectionGroup>();
    for (const { section: source, fixups } of module.sections) {
      const { group: name, isComdat, linkedTo } = source;
      const section = sections.get(source)!;
      if (name !== undefined && !groups.has(name)) {
        const group = { signature: byName.get(name) ?? symbolAtStart(toByteString(name), section), isComdat };
        if (!byName.has(name)) this.symbols.set(group, group.signature);
        groups.set(name, group);
      }
      section.group = name === undefined ? undefined : groups.get(name);
      section.linkedTo = sections.get(linkedTo?.section);
      for (let i = 0; i < fixups.length; i++) this.relocate(section, fixups[i]);
    }
    return { machine: this.machine, sections: [...sections.values()], symbols: [...this.symbols.values()] };
  }

  private relocate(section: ElfSection, { offset, kind, symbol: target, addend }: Fixup): void {
    const home = target.section;
    // In a merged section, the linker finds the entry that is meant from the symbol, before it adds anything.
    const isByOffset =
      home !== undefined &&
      target.binding === "local" &&
      target.type !== "ifunc" &&
      !kind.needsSymbol &&
      !home.flags.includes("M");
    const symbol = isByOffset ? this.sectionSymbol(home) : this.symbolFor(target);
    const total = isByOffset ? addend + target.offset : addend;
    const { hasAddends, bits } = this.machine;
    if (hasAddends ? bits === 32 && Math.abs(total) >= 2 ** 32 : !kind.patch(section.bytes, offset, total)) {
      throw new CompileError(`the value ${total} does not fit its field at offset ${offset} of ${section.name}`);
    }
    section.relocations.push({ offset, type: kind.type, symbol, addend: hasAddends ? total : 0 });
  }

  private sectionSymbol(section: Section): ElfSymbol {
    if (!this.symbols.has(section)) {
      const symbol = symbolAtStart("", this.sections.get(section)!);
      symbol.type = SymbolType.section;
      this.symbols.set(section, symbol);
    }
    return this.symbols.get(section)!;
  }

  private symbolFor(source: AssemblySymbol): ElfSymbol {
    let symbol = this.symbols.get(source);
    if (symbol !== undefined) return symbol;
    const { name, binding, section, isDefined, commonAlign } = source;
    const type = section?.flags.includes("T") ? "tls" : source.type;
    symbol = new ElfSymbol(name === "" ? `.L${this.symbols.size}` : toByteString(name));
    symbol.binding = SymbolBinding[binding === "weak" || (binding === "local" && isDefined) ? binding : "global"];
    symbol.visibility = SymbolVisibility[source.visibility];
    symbol.type = SymbolType[isDefined || type === "tls" ? type : "none"];
    symbol.section = this.sections.get(section);
    symbol.size = source.size;
    symbol.value = commonAlign || source.offset;
    if (isDefined && section === undefined) symbol.special = SpecialSection[commonAlign > 0 ? "Common" : "Absolute"];
    this.symbols.set(source, symbol);
    return symbol;
  }
}

function convertSection({
  section: { name, type, flags, entrySize },
  bytes,
  size,
  align,
}: CompiledSection): ElfSection {
  const mask = [...flags].reduce((sum, letter) => sum + FLAGS[letter], 0);
  const section = new ElfSection(toByteString(name), typeof type === "number" ? type : TYPES[type], mask);
  return Object.assign(section, { bytes, size, align, entrySize });
}

function symbolAtStart(name: string, section: ElfSection): ElfSymbol {
  return Object.assign(new ElfSymbol(name), { section });
}
