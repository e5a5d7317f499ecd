// Emits one module, for any machine, as an object or as assembly text. Functions are emitted one at a time, as they
// are compiled; their instructions go straight to `output`. Everything else is written by `finish`.
import {
  CompileError,
  type Constant,
  constants,
  type Global,
  type IrFunction,
  type LandingPadInstruction,
  type Linkage,
  type MetadataNode,
  type Module,
  quoteName,
  unsupported,
} from "@ordo/core";
import { type CallSite, writeExceptionTable } from "./exceptions.ts";
import type { ObjectFormat } from "./format.ts";
import { isCommon, writeGlobals } from "./globals.ts";
import { writeInitializer } from "./initializer.ts";
import type { Addressable } from "./link-time-value.ts";
import { ObjectOutput } from "./object/output.ts";
import { holdsAddresses, SectionTable } from "./sections.ts";
import { SourceLines } from "./source-lines.ts";
import { type AssemblySymbol, addressOf, distance, SymbolTable } from "./symbol.ts";
import { TextOutput } from "./text/output.ts";

/** Where code and data go. An encoder needs the first kind, and a printer the second. */
export type Output = ObjectOutput | TextOutput;

/** What to emit. */
export interface EmitterOptions {
  readonly format: "object" | "assembly";
  /** Whether the program may be loaded at any address. */
  readonly isPic: boolean;
}

interface PoolEntry {
  readonly symbol: AssemblySymbol;
  readonly contents: Constant | Uint8Array;
  align: number;
}

interface JumpTable {
  readonly symbol: AssemblySymbol;
  readonly targets: readonly AssemblySymbol[];
  readonly entries: string;
}

const WEAK_LINKAGES: readonly Linkage[] = ["weak", "weak_odr", "linkonce", "linkonce_odr", "extern_weak", "common"];

function hasLocalName(global: Global): boolean {
  if ((global.kind !== "function" && global.kind !== "variable") || global.isDeclaration) return false;
  if (global.linkage !== "external" || global.visibility !== "default" || !global.isMarkedDsoLocal) return false;
  // A label in a comdat vanishes if the linker picks another copy.
  return global.comdat === undefined && global.threadLocal === "none";
}

/** Emits one module. */
export class ModuleEmitter {
  readonly module: Module;
  readonly format: ObjectFormat;
  readonly output: Output;
  readonly sections: SectionTable;
  /** The bytes in an address. */
  readonly wordSize: number;
  /** The function being emitted, if any. */
  function: IrFunction | undefined = undefined;
  private readonly symbols = new SymbolTable();
  private readonly symbolsByValue = new Map<Addressable, AssemblySymbol>();
  private readonly localNames = new Map<Global, AssemblySymbol>();
  private readonly isLibrary: boolean;
  private readonly pool = new Map<Constant | string, PoolEntry>();
  private readonly lines: SourceLines;
  private start: AssemblySymbol = null!;
  private callSites: CallSite[] = [];
  private jumpTables: JumpTable[] = [];

  constructor(module: Module, format: ObjectFormat, options: EmitterOptions) {
    this.module = module;
    this.format = format;
    this.isLibrary = options.isPic && Boolean(module.flag("PIC Level")) && !module.flag("PIE Level");
    this.wordSize = format.machine.bits / 8;
    this.sections = new SectionTable(module, options.isPic);
    this.output =
      options.format === "object"
        ? new ObjectOutput(format, this.symbols, this.sections)
        : new TextOutput(this.symbols, this.sections);
    this.lines = new SourceLines(this.output);
    this.output.switchTo(this.sections.named(".text"));
    if (module.assembly.length > 0) {
      if (format.assemble === undefined) throw unsupported("module-level assembly on this machine");
      format.assemble(module.assembly.join("\n"), this);
    }
  }

  /** The symbol of a global, or the label of a block whose address is taken. */
  symbolOf(value: Addressable): AssemblySymbol {
    let symbol = this.symbolsByValue.get(value);
    if (symbol === undefined) {
      symbol = value.kind === "blockaddress" ? this.newLabel() : this.declare(value);
      this.symbolsByValue.set(value, symbol);
    }
    return symbol;
  }

  /**
   * The symbol by which code reaches a global. In a shared library, the linker refuses a direct reference to an
   * exported symbol, so one that is defined here and marked `dso_local` has a second, local name.
   */
  referenceTo(global: Global): AssemblySymbol {
    if (!this.isLibrary || !hasLocalName(global)) return this.symbolOf(global);
    if (!this.localNames.has(global)) this.localNames.set(global, this.newLabel());
    return this.localNames.get(global)!;
  }

  /** Defines a function or variable as the current place. */
  define(global: Global): void {
    this.output.label(this.symbolOf(global));
    if (this.isLibrary && hasLocalName(global)) this.output.label(this.referenceTo(global));
  }

  /** The symbol of that name, which is `binding` if it is new and names no global of the module. */
  symbol(name: string, binding: AssemblySymbol["binding"] = "global"): AssemblySymbol {
    let symbol = this.symbols.find(name);
    if (symbol !== undefined) return symbol;
    const global = this.module.getGlobal(name) ?? this.module.getGlobal(`\x01${name}`);
    if (global !== undefined && global.linkage !== "private") return this.symbolOf(global);
    const hidden = name.startsWith(".L") ? this.module.getGlobal(name.slice(2)) : undefined;
    if (hidden?.linkage === "private") return this.symbolOf(hidden);
    symbol = this.symbols.add(name, binding === "local" && name.startsWith(".L"));
    symbol.binding = binding;
    return symbol;
  }

  /** A label to define with `output.label`. */
  newLabel(): AssemblySymbol {
    return this.symbols.newLabel();
  }

  /** The address of read-only memory that holds `contents`. */
  constant(contents: Constant | Uint8Array, align: number): AssemblySymbol {
    const key = contents instanceof Uint8Array ? contents.join() : contents;
    if (!this.pool.has(key)) this.pool.set(key, { symbol: this.newLabel(), contents, align });
    const entry = this.pool.get(key)!;
    entry.align = Math.max(entry.align, align);
    return entry.symbol;
  }

  /**
   * The address of a table of the current function's labels. Its entries are `absolute` addresses, four bytes
   * `relative` to the table, or four bytes with the modifier that `entries` names.
   */
  jumpTable(targets: readonly AssemblySymbol[], entries: string): AssemblySymbol {
    const symbol = this.newLabel();
    this.jumpTables.push({ symbol, targets, entries });
    return symbol;
  }

  beginFunction(fn: IrFunction): void {
    const { output } = this;
    const { least, preferred } = this.format.functionAlign;
    const isSmall = fn.hasAttribute("optsize") || fn.hasAttribute("minsize") || fn.hasAttribute("cold");
    this.function = fn;
    output.switchTo(this.sections.of(fn));
    output.align(Math.max(fn.align, isSmall ? least : preferred));
    if (fn.prefix !== undefined) writeInitializer(this, fn.prefix, `the prefix of @${quoteName(fn.name)}`);
    this.define(fn);
    this.start = this.newLabel();
    output.label(this.start);
    output.beginFrame();
    if (fn.prologue !== undefined) writeInitializer(this, fn.prologue, `the prologue of @${quoteName(fn.name)}`);
    this.lines.enter(fn.getMetadata("dbg"));
  }

  /** Says which `DILocation` the following instructions come from. */
  locate(location: MetadataNode | undefined): void {
    if (location !== undefined) this.lines.locate(location);
  }

  /** Says that an exception from the code between two labels goes to `pad`. Call it in address order. */
  addCallSite(
    begin: AssemblySymbol,
    end: AssemblySymbol,
    pad: AssemblySymbol,
    landingPad: LandingPadInstruction,
  ): void {
    this.callSites.push({ begin, end, pad, landingPad });
  }

  /** Ends the function, whose code knows `typeInfos` by their numbers from 1. */
  endFunction(typeInfos: readonly Constant[] = []): void {
    const { output, start, callSites } = this;
    const fn = this.function!;
    // A block that is never reached has no code, but its address may still be taken.
    for (let block: IrFunction["lastBlock"] = fn.entry; block !== null; block = block.next) {
      const label = block.isAddressTaken ? this.symbolOf(constants.blockAddress(block)) : undefined;
      if (label?.isDefined === false) output.label(label);
    }
    const end = this.newLabel();
    const table = callSites.length > 0 ? this.newLabel() : undefined;
    output.label(end);
    output.setSize(this.symbolOf(fn), distance(start, end));
    if (table !== undefined) output.setPersonality(this.constant(fn.personality!, this.wordSize), table);
    output.endFrame();
    if (table !== undefined) {
      output.switchTo(this.sections.beside(fn, ".gcc_except_table"));
      output.label(table);
      writeExceptionTable(this, { start, end, callSites, typeInfos });
      this.callSites = [];
    }
    for (const jumpTable of this.jumpTables) this.writeJumpTable(jumpTable);
    this.jumpTables = [];
    this.function = undefined;
  }

  /** Writes the module's data, and returns the whole file. */
  finish(): Uint8Array {
    const { output } = this;
    writeGlobals(this);
    for (const entry of this.pool.values()) this.writePoolEntry(entry);
    for (const [value, symbol] of this.symbolsByValue) {
      if (value.kind !== "blockaddress" || symbol.isDefined) continue;
      // The block was erased. Its address is never jumped to, but it must not be null.
      const { function: fn } = value.block;
      const hasCode = this.symbolsByValue.get(fn)?.isDefined;
      output.equate(symbol, addressOf(hasCode ? this.symbolOf(fn) : undefined, 1));
    }
    // Without this section, linkers make the stack executable.
    output.switchTo(this.sections.named(".note.GNU-stack"));
    return output.finish(this.lines.unit(this.module));
  }

  private declare(global: Global): AssemblySymbol {
    if (global.name.includes("\0") || global.name === "\x01") {
      throw new CompileError(`the name @${quoteName(global.name)} cannot be written in an object file`);
    }
    // A leading byte 1 asks for the name exactly as it stands, which on ELF it always is.
    const isPrivate = global.linkage === "private";
    const name = global.name[0] === "\x01" ? global.name.slice(1) : (isPrivate ? ".L" : "") + global.name;
    const isShadowed =
      isPrivate && (this.module.getGlobal(name) !== undefined || this.symbols.find(name) !== undefined);
    const symbol = isShadowed ? this.newLabel() : (this.symbols.find(name) ?? this.symbols.add(name, isPrivate));
    const isWeak = WEAK_LINKAGES.includes(global.linkage) && !isCommon(global);
    if (global.isDeclaration && symbol.isDefined) return symbol;
    symbol.binding = global.hasLocalLinkage ? "local" : isWeak ? "weak" : "global";
    symbol.visibility = global.hasLocalLinkage ? "default" : global.visibility;
    if (global.threadLocal !== "none") symbol.type = "tls";
    else symbol.type = global.kind === "ifunc" ? "ifunc" : global.valueType.kind === "function" ? "function" : "object";
    return symbol;
  }

  private writeJumpTable({ symbol, targets, entries }: JumpTable): void {
    const { output } = this;
    const isAbsolute = entries === "absolute";
    const size = isAbsolute ? this.wordSize : 4;
    const minus = entries === "relative" ? symbol : undefined;
    const modifier = isAbsolute || minus !== undefined ? "" : entries;
    output.switchTo(this.sections.beside(this.function, this.sections.readOnlyName(isAbsolute)));
    output.align(size);
    output.label(symbol);
    for (const target of targets) output.value({ symbol: target, addend: 0, modifier, minus }, size);
  }

  private writePoolEntry({ symbol, contents, align }: PoolEntry): void {
    const { output } = this;
    const isBytes = contents instanceof Uint8Array;
    const size = isBytes ? contents.length : this.module.dataLayout.sizeOf(contents.type);
    const section = this.sections.forConstant(size, align, !isBytes && holdsAddresses(contents));
    output.switchTo(section);
    output.align(Math.max(align, section.entrySize));
    output.label(symbol);
    if (isBytes) output.bytes(contents);
    else writeInitializer(this, contents, "the constant pool");
  }
}
