// Which section each global belongs in, and what the well-known section names imply.
import {
  type Comdat,
  CompileError,
  type Constant,
  constantParts,
  type Global,
  type GlobalVariable,
  type IrFunction,
  isZero,
  type Module,
  quoteName,
} from "@ordo/core";
import { SectionFlag, SectionType } from "@ordo/elf";
import type { Section } from "./output.ts";

const { Alloc, Write, Execute, Tls, Merge, Strings, Retain } = SectionFlag;

/** A name that is one of these, or one of these and a dot and more, has this type and at least these flags. */
const WELL_KNOWN: readonly (readonly [name: string, type: number, flags: number])[] = [
  [".text", SectionType.Progbits, Alloc | Execute],
  [".rodata", SectionType.Progbits, Alloc],
  [".data", SectionType.Progbits, Alloc | Write],
  [".bss", SectionType.Nobits, Alloc | Write],
  [".tdata", SectionType.Progbits, Alloc | Write | Tls],
  [".tbss", SectionType.Nobits, Alloc | Write | Tls],
  [".init_array", SectionType.InitArray, Alloc | Write],
  [".fini_array", SectionType.FiniArray, Alloc | Write],
  [".preinit_array", SectionType.PreinitArray, Alloc | Write],
  [".eh_frame", SectionType.Progbits, Alloc],
  [".gcc_except_table", SectionType.Progbits, Alloc],
  [".note.GNU-stack", SectionType.Progbits, 0],
  [".note", SectionType.Note, 0],
];

/** The sections of one module. */
export class SectionTable {
  private readonly module: Module;
  private readonly isPic: boolean;
  private readonly sections = new Map<string, Section>();
  /** The globals of `llvm.used`, which the linker must not discard. */
  private readonly retained: ReadonlySet<Constant>;
  /** For each section that globals name, the flags that suit all of them. */
  private readonly sharedFlags = new Map<string, number>();

  /** @internal */
  constructor(module: Module, isPic: boolean) {
    this.module = module;
    this.isPic = isPic;
    const used = module.getGlobal("llvm.used");
    this.retained = new Set(used?.kind === "variable" && used.initializer ? constantParts(used.initializer) : []);
    for (const global of module.globals) {
      if (global.section === undefined || global.isDeclaration) continue;
      if (global.section.includes("\0"))
        throw new CompileError(`the section of @${quoteName(global.name)} has a zero byte in its name`);
      const flags = this.flagsFor(global) | (this.retained.has(global) ? Retain : 0);
      this.sharedFlags.set(global.section, flags | (this.sharedFlags.get(global.section) ?? 0));
    }
  }

  /** The section of that name and group. Only the first request decides its other properties. */
  named(name: string, properties: Partial<Section> = {}): Section {
    const { group, entrySize = 0 } = properties;
    const key = group === undefined ? name : `${name}\0${group}`;
    let section = this.sections.get(key);
    if (section === undefined) {
      const known = WELL_KNOWN.find(
        ({ 0: stem }) => name.startsWith(stem) && (name === stem || name[stem.length] === "."),
      );
      const flags = (properties.flags ?? 0) | (known?.[2] ?? 0) | (this.sharedFlags.get(name) ?? 0);
      section = { name, type: properties.type ?? known?.[1] ?? SectionType.Progbits, flags, entrySize, group };
      this.sections.set(key, section);
    }
    return section;
  }

  /** @internal Whether some global asks for a section of that name. */
  isRequested(name: string): boolean {
    return this.sharedFlags.has(name);
  }

  /** The section of that name for data that the linker keeps or drops together with `owner`. */
  beside(owner: Global | undefined, name: string): Section {
    return this.named(name, { group: groupOf(owner?.comdat) });
  }

  /** The name of the section for read-only data, which the loader must still write to if it holds addresses. */
  readOnlyName(holdsAddresses: boolean): string {
    return holdsAddresses && this.isPic ? ".data.rel.ro" : ".rodata";
  }

  /** The section for a constant whose address is of no interest, so that the linker may share it. */
  forConstant(size: number, align: number, holdsAddresses: boolean): Section {
    const isShared = !holdsAddresses && align <= size && (size === 4 || size === 8 || size === 16 || size === 32);
    if (isShared) return this.named(`.rodata.cst${size}`, { flags: Merge, entrySize: size });
    return this.named(this.readOnlyName(holdsAddresses));
  }

  /** The section that a definition goes in. */
  of(global: IrFunction | GlobalVariable): Section {
    if (global.section) return this.beside(global, global.section);
    const name = global.kind === "function" ? ".text" : this.nameFor(global);
    const group = groupOf(global.comdat);
    if (this.retained.has(global)) return this.named(`${name}.retained`, { flags: Retain, group });
    const isShared = name === ".rodata" && group === undefined && global.unnamedAddress === "unnamed_addr";
    if (!isShared || global.kind === "function" || !global.hasLocalLinkage) return this.named(name, { group });
    const align = alignOfVariable(global);
    const initializer = global.initializer!;
    if (
      initializer.kind === "bytes" &&
      initializer.bytes.indexOf(0) === initializer.bytes.length - 1 &&
      initializer.bytes.length > 0
    ) {
      return this.named(`.rodata.str1.${align}`, { flags: Merge | Strings, entrySize: 1 });
    }
    return this.forConstant(this.module.dataLayout.sizeOf(global.valueType), align, holdsAddresses(initializer));
  }

  private nameFor(variable: GlobalVariable): string {
    const initializer = variable.initializer!;
    if (variable.threadLocal !== "none") return isBlank(initializer) ? ".tbss" : ".tdata";
    if (variable.isReadOnly) return this.readOnlyName(holdsAddresses(initializer));
    return isBlank(initializer) ? ".bss" : ".data";
  }

  private flagsFor(global: Global): number {
    if (global.kind !== "variable") return Alloc | Execute;
    if (global.threadLocal !== "none") return Alloc | Write | Tls;
    return this.nameFor(global) === ".rodata" ? Alloc : Alloc | Write;
  }
}

function groupOf(comdat: Comdat | undefined): string | undefined {
  if (comdat === undefined || comdat.selection === "nodeduplicate") return undefined;
  if (comdat.selection === "any" && !comdat.name.includes("\0")) return comdat.name.replace(/^\cA/, "");
  throw new CompileError(`ELF cannot express the comdat $${quoteName(comdat.name)} of kind ${comdat.selection}`);
}

/** Whether zeros will do for the whole constant. */
export function isBlank(constant: Constant): boolean {
  if (constant.kind === "aggregate") return constant.elements.every(isBlank);
  return constant.kind === "undef" || constant.kind === "poison" || isZero(constant);
}

/** Whether the constant mentions any address. */
export function holdsAddresses(constant: Constant): boolean {
  return constant.isGlobal() || constant.kind === "blockaddress" || constantParts(constant).some(holdsAddresses);
}

const LARGE_VARIABLE = 16;

/** The alignment of a variable. Code from other compilers may assume that a large one suits vector accesses. */
export function alignOfVariable({ align, module, valueType, section }: GlobalVariable): number {
  if (align > 0) return align;
  const isLarge = section === undefined && module.dataLayout.sizeOf(valueType) >= LARGE_VARIABLE;
  return Math.max(module.dataLayout.preferredAlignOf(valueType), isLarge ? LARGE_VARIABLE : 1);
}
