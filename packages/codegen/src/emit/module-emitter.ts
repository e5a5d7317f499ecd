// Makes the compiled module, for any machine, as bytes or as assembly text. Functions are emitted one at a time, as
// they are compiled; their instructions go straight to `output`. Everything else is written by `finish`.
import {
  AssemblyReader,
  type AssemblySymbol,
  addressOf,
  ByteWriter,
  type CompiledFunction,
  type CompiledModule,
  distance,
  type MachineEncoding,
  newOutput,
  type Output,
  PointerEncoding,
} from "@ordo/assembler";
import {
  CompileError,
  type Constant,
  constants,
  type EmitContext,
  type Global,
  type IrFunction,
  type Linkage,
  type MetadataNode,
  type Module,
  quoteName,
} from "@ordo/core";
import { type CallSite, writeExceptionTable } from "./exceptions.ts";
import { isCommon, writeGlobals } from "./globals.ts";
import { writeInitializer } from "./initializer.ts";
import type { Addressable } from "./link-time-value.ts";
import { holdsAddresses, isEmitted, SectionChooser } from "./sections.ts";
import { SourceLines } from "./source-lines.ts";

/** What to emit. */
export interface EmitterOptions
  extends Pick<EmitContext, "format" | "relocationModel" | "functionSections" | "dataSections"> {
  /** As in `Legality`. The target gives each block its number, and 1 stands for one that was erased. */
  readonly numbersBlocks?: boolean;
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
  readonly output: Output;
  /** @internal */
  readonly options: EmitterOptions;
  /** @internal */
  readonly sections: SectionChooser;
  private readonly symbols = new Map<Addressable, AssemblySymbol>();
  private readonly localNames = new Map<Global, AssemblySymbol>();
  private readonly isLibrary: boolean;
  private readonly pool = new Map<Constant, { readonly symbol: AssemblySymbol; align: number }>();
  private readonly lines: SourceLines;
  private reader: AssemblyReader | undefined = undefined;
  private function: CompiledFunction | undefined = undefined;
  private callSites: CallSite[] = [];
  private jumpTables: JumpTable[] = [];
  private patchSite: AssemblySymbol | undefined = undefined;

  constructor(module: Module, machine: MachineEncoding, options: EmitterOptions) {
    this.module = module;
    this.options = options;
    this.isLibrary =
      options.relocationModel === "pic" && Boolean(module.flag("PIC Level")) && !module.flag("PIE Level");
    this.output = newOutput(options.format, machine);
    this.sections = new SectionChooser(this);
    this.lines = new SourceLines(this.output);
    // Assembly may mention any global by its name. A private one gives way if another has the same.
    const { globals } = module;
    for (const global of globals) if (global.linkage !== "private") this.symbolOf(global);
    for (const global of globals) this.symbolOf(global);
    this.sections.declare([...module.functions, ...module.variables].filter(isEmitted));
    this.output.switchTo(this.output.section(".text"));
    if (module.assembly.length > 0) this.assemble(module.assembly.join("\n"));
  }

  /** The symbol of a global, or the label of a block whose address is taken. */
  symbolOf(value: Addressable): AssemblySymbol {
    let symbol = this.symbols.get(value);
    if (symbol === undefined) {
      symbol = value.kind === "blockaddress" ? this.output.newLabel() : this.declare(value);
      this.symbols.set(value, symbol);
    }
    return symbol;
  }

  /**
   * The symbol by which code reaches a global. In a shared library, the linker refuses a direct reference to an
   * exported symbol, so one that is defined here and marked `dso_local` has a second, local name.
   */
  referenceTo(global: Global): AssemblySymbol {
    if (!this.isLibrary || !hasLocalName(global)) return this.symbolOf(global);
    if (!this.localNames.has(global)) this.localNames.set(global, this.output.newLabel());
    return this.localNames.get(global)!;
  }

  /** @internal Defines a function or variable as the current place. */
  define(global: Global): void {
    this.output.label(this.symbolOf(global));
    if (this.isLibrary && hasLocalName(global)) this.output.label(this.referenceTo(global));
  }

  /** The address of read-only memory that holds `contents`. */
  constant(contents: Constant, align: number): AssemblySymbol {
    if (!this.pool.has(contents)) this.pool.set(contents, { symbol: this.output.newLabel(), align });
    const entry = this.pool.get(contents)!;
    entry.align = Math.max(entry.align, align);
    return entry.symbol;
  }

  /**
   * @internal The address of a table of the current function's labels. Its entries are `absolute` addresses, four
   * bytes `relative` to the table, or four bytes with the modifier that `entries` names.
   */
  jumpTable(targets: readonly AssemblySymbol[], entries: string): AssemblySymbol {
    const symbol = this.output.newLabel();
    this.jumpTables.push({ symbol, targets, entries });
    return symbol;
  }

  /** Emits a piece of inline or module assembly. */
  assemble(text: string): void {
    const { output } = this;
    const fn = this.function?.source;
    if (output.kind === "assembly") output.verbatim(text);
    else {
      this.reader ??= new AssemblyReader(output);
      this.reader.read(text, fn === undefined ? "module assembly" : `the inline assembly of @${quoteName(fn.name)}`);
    }
  }

  beginFunction(fn: IrFunction): void {
    const { output } = this;
    const { least, preferred } = output.machine.functionAlign;
    const isSmall = fn.hasAttribute("optsize") || fn.hasAttribute("minsize") || fn.hasAttribute("cold");
    output.switchTo(this.sections.of(fn));
    output.align(Math.max(fn.align, isSmall ? least : preferred));
    if (fn.prefix !== undefined) writeInitializer(this, fn.prefix, `the prefix of @${quoteName(fn.name)}`);
    if (fn.hasAttribute('"patchable-function-prefix"')) this.writePatchablePrefix(fn);
    this.define(fn);
    this.function = output.beginFunction(fn);
    if (fn.prologue !== undefined) writeInitializer(this, fn.prologue, `the prologue of @${quoteName(fn.name)}`);
    const subprogram = fn.getMetadata("dbg");
    if (subprogram !== undefined) this.lines.enter(subprogram);
  }

  /** Lists the current place as where the function may be patched, unless an earlier place is listed. */
  listPatchSite(): void {
    if (this.patchSite !== undefined) return;
    this.patchSite = this.output.newLabel();
    this.output.label(this.patchSite);
  }

  /** Says which `DILocation` the following instructions come from, if any, and whether the function's body starts here. */
  locate(location: MetadataNode | undefined, endsPrologue = false): void {
    this.lines.locate(location, endsPrologue);
  }

  /** @internal Says where an exception from the code between two labels goes. Call it in address order. */
  addCallSite(site: CallSite): void {
    this.callSites.push(site);
  }

  /** Ends the function, whose code knows `typeInfos` by their numbers from 1. */
  endFunction(typeInfos: readonly Constant[] = []): void {
    const { output, callSites, sections, patchSite } = this;
    const { source, start, end, frame } = this.function!;
    const { wordSize } = output.machine;
    const fn = source!;
    // A block that is never reached has no code, but its address may still be taken.
    for (let block: IrFunction["lastBlock"] = fn.entry; block !== null; block = block.next) {
      const label = block.isAddressTaken ? this.symbolOf(constants.blockAddress(block)) : undefined;
      if (label?.isDefined === false) output.label(label);
    }
    if (callSites.length > 0) {
      frame.personality = {
        encoding: PointerEncoding.IndirectRelative,
        symbol: this.constant(fn.personality!, wordSize),
      };
      frame.exceptionTable = { encoding: PointerEncoding.Relative, symbol: output.newLabel() };
    }
    output.endFunction();
    this.lines.leave();
    output.setSize(this.symbolOf(fn), distance(start, end));
    if (callSites.length > 0) {
      output.switchTo(sections.forTable(fn, ".gcc_except_table"));
      output.label(frame.exceptionTable!.symbol);
      writeExceptionTable(this, { start, end, callSites, typeInfos });
    }
    if (patchSite !== undefined) {
      const name = fn.attributes.function.string("patchable-function-entry-section") || "__patchable_function_entries";
      output.switchTo(sections.beside(fn, name, { flags: "awo", linkedTo: this.symbolOf(fn) }));
      output.align(wordSize);
      output.value(addressOf(patchSite), wordSize);
    }
    for (const jumpTable of this.jumpTables) this.writeJumpTable(fn, jumpTable);
    this.callSites = [];
    this.jumpTables = [];
    this.function = this.patchSite = undefined;
  }

  /** Writes the module's data, and returns all that has been emitted. */
  finish(): CompiledModule {
    const { output, sections } = this;
    writeGlobals(this);
    for (const [contents, { symbol, align }] of this.pool) {
      const section =
        sections.forConstant(contents, align) ?? output.section(sections.readOnlyName(holdsAddresses(contents)));
      output.switchTo(section);
      output.align(Math.max(align, section.entrySize));
      output.label(symbol);
      writeInitializer(this, contents, "the constant pool");
    }
    for (const [value, symbol] of this.symbols) {
      if (value.kind !== "blockaddress" || symbol.isDefined) continue;
      // The block was erased. Its address is never jumped to, but it must not be null.
      const owner = this.options.numbersBlocks ? undefined : this.symbols.get(value.block.function);
      output.equate(symbol, addressOf(owner?.isDefined ? owner : undefined, 1));
    }
    this.reader?.finish();
    return output.finish(this.module);
  }

  private declare(global: Global): AssemblySymbol {
    const { output } = this;
    // A leading byte 1 asks for the name exactly as it stands, which it always is.
    const isPrivate = global.linkage === "private";
    const name = global.name[0] === "\x01" ? global.name.slice(1) : (isPrivate ? ".L" : "") + global.name;
    if (name === "") throw new CompileError(`the name @${quoteName(global.name)} cannot be written in an object file`);
    const symbol = isPrivate && output.hasSymbol(name) ? output.newLabel() : output.symbol(name, isPrivate);
    if (!isEmitted(global) && (symbol.global !== undefined || symbol.isDefined)) return symbol;
    symbol.global = global;
    symbol.visibility = global.hasLocalLinkage ? "default" : global.visibility;
    if (global.threadLocal !== "none") symbol.type = "tls";
    if (WEAK_LINKAGES.includes(global.linkage) && !isCommon(global)) symbol.binding = "weak";
    // Assembly may define what the IR only declares, and that does not export it.
    else if (isEmitted(global)) symbol.binding = global.hasLocalLinkage ? "local" : "global";
    if (isEmitted(global) && symbol.type === "none")
      symbol.type = global.kind === "ifunc" ? "ifunc" : global.valueType.kind === "function" ? "function" : "object";
    return symbol;
  }

  /** Each no-op is as short as can be, so that a patch may start at any of them. */
  private writePatchablePrefix(fn: IrFunction): void {
    const { machine } = this.output;
    const noOps = new ByteWriter();
    const count = Number(fn.attributes.function.string("patchable-function-prefix"));
    for (let i = 0; i < count; i++) machine.fillCode(noOps, machine.functionAlign.least);
    if (count > 0) this.listPatchSite();
    this.output.bytes(noOps.bytes);
  }

  private writeJumpTable(fn: IrFunction, { symbol, targets, entries }: JumpTable): void {
    const { output, sections } = this;
    const isAbsolute = entries === "absolute";
    const size = isAbsolute ? output.machine.wordSize : 4;
    const minus = entries === "relative" ? symbol : undefined;
    const modifier = isAbsolute || minus !== undefined ? "" : entries;
    output.switchTo(sections.forTable(fn, sections.readOnlyName(isAbsolute)));
    output.align(size);
    output.label(symbol);
    for (const target of targets) output.value({ symbol: target, addend: 0, modifier, minus }, size);
  }
}
