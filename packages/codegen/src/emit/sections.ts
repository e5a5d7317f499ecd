// Which section each global belongs in. The names are those that GNU's and LLVM's linkers know, in any object format.
import type { Section } from "@ordo/assembler";
import {
  AttributeSet,
  CompileError,
  type Constant,
  constantParts,
  type Global,
  type GlobalVariable,
  type IrFunction,
  isZero,
  quoteName,
} from "@ordo/core";
import { isFarData } from "./code-model.ts";
import { evaluate } from "./link-time-value.ts";
import type { ModuleEmitter } from "./module-emitter.ts";

type Definition = IrFunction | GlobalVariable;

/** For each usual section, its flags, and the attribute by which `#pragma clang section` names another. */
const KINDS = {
  ".text": ["ax", "implicit-section-name"],
  ".rodata": ["a", "rodata-section"],
  ".data.rel.ro": ["aw", "relro-section"],
  ".data": ["aw", "data-section"],
  ".bss": ["aw", "bss-section"],
  ".lrodata": ["a", ""],
  ".ldata": ["aw", ""],
  ".lbss": ["aw", ""],
  ".tdata": ["awT", ""],
  ".tbss": ["awT", ""],
} as const;

const FAR_KINDS = { ".rodata": ".lrodata", ".data.rel.ro": ".ldata", ".data": ".ldata", ".bss": ".lbss" } as const;

/** The rows of the table of requests that are honoured here, for any machine. */
export const SECTION_REQUESTS: readonly string[] = [
  ...Object.values(KINDS).flatMap(([, attribute]) => (attribute === "" ? [] : `"${attribute}"`)),
  "!associated",
  "!exclude",
];

/** After `.data` or `.rodata`, these endings mean something to linkers. */
const RESERVED_ENDING = /^(?:rel\b|str\d|cst\d)/;

/** Chooses the sections of one module. */
export class SectionChooser {
  private readonly emitter: ModuleEmitter;
  /** The globals of `llvm.used`, which the linker must not discard. */
  private readonly retained: ReadonlySet<Constant>;

  constructor(emitter: ModuleEmitter) {
    const { module } = emitter;
    const used = module.getGlobal("llvm.used");
    this.emitter = emitter;
    this.retained = new Set(used?.kind === "variable" && used.initializer ? constantParts(used.initializer) : []);
  }

  /** Makes the sections that globals name, before any is written to, so that each suits all that goes in it. */
  declare(definitions: readonly Definition[]): void {
    const named = definitions.filter((global) => this.requestedName(global) !== undefined);
    for (const global of named) if (!this.isBlankByPragma(global)) this.of(global);
    for (const global of named) this.of(global);
  }

  /** The section that a definition goes in. */
  of(global: Definition): Section {
    const { output, options } = this.emitter;
    const kind = this.kindOf(global);
    const requested = this.requestedName(global);
    const associated = global.getMetadata("associated");
    const extra =
      (this.retained.has(global) ? "R" : "") + (associated ? "o" : "") + (global.getMetadata("exclude") ? "e" : "");
    const isAlone = extra !== "" || (global.kind === "function" ? options.functionSections : options.dataSections);
    if (requested === undefined && extra === "" && global.kind === "variable" && kind === ".rodata") {
      const shared = this.forSharing(global);
      if (shared !== undefined) return shared;
    }
    const { group, isComdat } = groupOf(global);
    return output.section(requested ?? (isAlone ? ownName(kind, global) : kind), {
      group,
      isComdat,
      type: this.isBlankByPragma(global) ? "nobits" : undefined,
      flags: extra.includes("e") ? extra : KINDS[kind][0] + extra,
      linkedTo: associated && this.associate(global),
      // The same name without a link is another section.
      unique: associated && this.emitter.symbolOf(global).id + FIRST_UNIQUE,
    });
  }

  /** The section of that name for data that the linker keeps or drops together with `owner`. */
  beside(owner: Global | undefined, name: string, properties: Partial<Section> = {}): Section {
    return this.emitter.output.section(name, { ...properties, ...groupOf(owner) });
  }

  /** The section for a table that only the code of `fn` uses. Were it shared, it would keep that code alive. */
  forTable(fn: IrFunction, name: string): Section {
    return this.beside(fn, this.emitter.options.functionSections ? ownName(name, fn) : name);
  }

  /** The name of the section for read-only data, which the loader must still write to if it holds addresses. */
  readOnlyName(holdsAddresses: boolean): ".data.rel.ro" | ".rodata" {
    return holdsAddresses && this.emitter.options.relocationModel === "pic" ? ".data.rel.ro" : ".rodata";
  }

  /** The section in which the linker may share a constant, if there is one of its size. */
  forConstant(constant: Constant, align: number): Section | undefined {
    const size = this.emitter.module.dataLayout.sizeOf(constant.type);
    if (align > size || ![4, 8, 16, 32].includes(size) || holdsAddresses(constant)) return undefined;
    return this.emitter.output.section(`.rodata.cst${size}`, { flags: "aM", entrySize: size });
  }

  private forSharing(variable: GlobalVariable): Section | undefined {
    const { comdat, unnamedAddress, hasLocalLinkage, initializer } = variable;
    if (comdat !== undefined || unnamedAddress !== "unnamed_addr" || !hasLocalLinkage) return undefined;
    const align = alignOfVariable(variable);
    const bytes = initializer!.kind === "bytes" ? initializer!.bytes : new Uint8Array(0);
    if (bytes.length === 0 || bytes.indexOf(0) !== bytes.length - 1) return this.forConstant(initializer!, align);
    return this.emitter.output.section(`.rodata.str1.${align}`, { flags: "aMS", entrySize: 1 });
  }

  private kindOf(global: Definition): keyof typeof KINDS {
    if (global.kind === "function") return ".text";
    const initializer = global.initializer!;
    if (global.threadLocal !== "none") return isBlank(initializer) ? ".tbss" : ".tdata";
    const near = global.isReadOnly
      ? this.readOnlyName(holdsAddresses(initializer))
      : isBlank(initializer)
        ? ".bss"
        : ".data";
    // `#pragma clang section` names sections by the usual kinds.
    return isFarData(global) && !global.attributes.has(`"${KINDS[near][1]}"`) ? FAR_KINDS[near] : near;
  }

  private requestedName(global: Definition): string | undefined {
    const attributes = global.kind === "function" ? global.attributes.function : global.attributes;
    if (global.section || attributes === AttributeSet.empty) return global.section || undefined;
    return attributes.string(KINDS[this.kindOf(global)][1]) || undefined;
  }

  private isBlankByPragma(global: Definition): boolean {
    return !global.section && this.requestedName(global) !== undefined && this.kindOf(global) === ".bss";
  }

  /** The symbol that `!associated` names, unless that has been erased or is another module's. */
  private associate(global: Definition): Section["linkedTo"] {
    const { module } = this.emitter;
    const operand = global.getMetadata("associated")!.get(0);
    const isConstant =
      typeof operand === "object" && operand !== null && operand.kind !== "node" && operand.kind !== "literal";
    const other = isConstant ? evaluate(operand, module.dataLayout)?.plus : undefined;
    const isHere = other?.isGlobal() && module.contains(other) && isEmitted(other);
    return isHere ? this.emitter.symbolOf(other) : undefined;
  }
}

/** Assembly that is written by hand numbers its own sections below this. */
const FIRST_UNIQUE = 1 << 20;

/** The name of the section of a kind that holds only `global`. */
function ownName(kind: string, { name }: Global): string {
  return `${kind}.${RESERVED_ENDING.test(name) ? "." : ""}${name.replace(/^\cA/, "")}`;
}

function groupOf(global: Global | undefined): Partial<Section> {
  if (global?.comdat === undefined) return {};
  const { name, selection } = global.comdat;
  if (selection === "any" || selection === "nodeduplicate") {
    return { group: name.replace(/^\cA/, ""), isComdat: selection === "any" };
  }
  throw new CompileError(`an object cannot express the comdat $${quoteName(name)} of kind ${selection}`);
}

/** Whether this module's object is to define the global. */
export function isEmitted(global: Global): boolean {
  return !global.isDeclaration && global.linkage !== "available_externally";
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
/** Arrays of this size start on a line of the cache, so that wide vectors do not straddle two. */
const HUGE_VARIABLE = 65536;
const CACHE_LINE = 64;

/** The alignment of a variable. Code from other compilers may assume that a large one suits vector accesses. */
export function alignOfVariable(variable: GlobalVariable): number {
  const { align, module, valueType, section } = variable;
  const size = section === undefined ? module.dataLayout.sizeOf(valueType) : 0;
  const usual =
    align || Math.max(module.dataLayout.preferredAlignOf(valueType), size >= LARGE_VARIABLE ? LARGE_VARIABLE : 1);
  // An attribute may name a section, where padding would show.
  return size >= HUGE_VARIABLE && variable.attributes === AttributeSet.empty ? Math.max(usual, CACHE_LINE) : usual;
}
