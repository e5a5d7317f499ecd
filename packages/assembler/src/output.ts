// The operations of an assembler. Everything above them is the same for objects and for text.
import { CompileError, type IrFunction, type Module } from "@ordo/core";
import type { CompiledFunction, CompiledModule, SourcePosition } from "./compiled.ts";
import type { FrameDirective } from "./frame.ts";
import type { MachineEncoding } from "./machine.ts";
import { type Section, SectionTable } from "./section.ts";
import { AssemblySymbol, describeSymbol, type Expression } from "./symbol.ts";
import { quoteSymbol, spellsItself } from "./text/spelling.ts";

/** Where the code and data of one module go. */
export abstract class OutputBase {
  readonly machine: MachineEncoding;
  /** The section being written. */
  current: Section = null!;
  /** @internal */
  readonly symbols: Map<string, AssemblySymbol> = new Map();
  protected readonly functions: CompiledFunction[] = [];
  /** The definitions that have a name. */
  protected readonly named: AssemblySymbol[] = [];
  protected readonly files: Map<string, number> = new Map();
  private readonly sections = new SectionTable();
  private readonly openFunctions = new Map<Section, CompiledFunction>();
  private symbolCount = 0;

  /** @internal */
  constructor(machine: MachineEncoding) {
    this.machine = machine;
  }

  /**
   * The section of that name, `group`, `linkedTo` and `unique`. The first request decides its type, and it has the
   * flags of every request.
   */
  section(name: string, properties: Partial<Section> = {}): Section {
    return this.sections.named(name, properties);
  }

  /** The symbol of that name. If it is new, then by default it is temporary if its name starts with `.L`. */
  symbol(name: string, isTemporary: boolean = name.startsWith(".L")): AssemblySymbol {
    let symbol = this.symbols.get(name);
    if (symbol === undefined) {
      symbol = new AssemblySymbol(name, this.symbolCount++, isTemporary);
      this.symbols.set(name, symbol);
    }
    return symbol;
  }

  hasSymbol(name: string): boolean {
    return this.symbols.has(name);
  }

  /** A label to define with {@link label}. */
  newLabel(): AssemblySymbol {
    return new AssemblySymbol("", this.symbolCount++, true);
  }

  /** How assembly text refers to a symbol: the text that this output makes, or inline assembly that it is to read. */
  name(symbol: AssemblySymbol): string {
    symbol.spelling ||= this.spell(symbol);
    return symbol.spelling;
  }

  private spell(symbol: AssemblySymbol): string {
    const isSection = this.sections.names.has(symbol.name);
    if (!isSection && spellsItself(symbol.name)) return symbol.name;
    if (this.kind === "assembly" && symbol.binding !== "local") return quoteSymbol(symbol.name, isSection);
    let label = `.LB${symbol.id}`;
    while (this.symbols.has(label)) label += "_";
    this.symbols.set(label, symbol);
    return label;
  }

  /** The number by which positions know a source file. */
  file(path: string): number {
    if (!this.files.has(path)) this.files.set(path, this.files.size + 1);
    return this.files.get(path)!;
  }

  /** Starts a function at the current place. */
  beginFunction(source: IrFunction | undefined): CompiledFunction {
    if (this.openFunctions.has(this.current)) throw new CompileError("a function begins within another");
    const { returnAddressRegister } = this.machine.unwind;
    const frame = {
      steps: [],
      personality: undefined,
      exceptionTable: undefined,
      returnAddressRegister,
      isSimple: false,
      isSignalFrame: false,
    };
    const [start, end] = [this.newLabel(), this.newLabel()];
    const fn = { source, start, end, frame, rows: [], places: [start], spans: [], variables: [] };
    this.openFunctions.set(this.current, fn);
    this.label(fn.start);
    return fn;
  }

  /** The function that has begun in the current section, and not ended. */
  get function(): CompiledFunction {
    const fn = this.openFunctions.get(this.current);
    if (fn === undefined) throw new CompileError("unwind information stands outside the code of a function");
    return fn;
  }

  /** Adds the current place to the `places` of the current function, and returns its number. */
  markPlace(): number {
    const label = this.newLabel();
    this.label(label);
    return this.function.places.push(label) - 1;
  }

  endFunction(): void {
    this.label(this.function.end);
    this.functions.push(this.function);
    this.openFunctions.delete(this.current);
  }

  protected define(symbol: AssemblySymbol): void {
    if (symbol.isDefined) throw new CompileError(`the symbol ${describeSymbol(symbol)} is defined twice`);
    symbol.isDefined = true;
    if (symbol.binding === "implicit") symbol.binding = "local";
    if (!symbol.isTemporary) this.named.push(symbol);
  }

  /** All that has been written for `source`. The output cannot be used again. */
  finish(source: Module): CompiledModule {
    if (this.openFunctions.size > 0) throw new CompileError(".cfi_startproc has no .cfi_endproc after it");
    const { machine, functions } = this;
    return { source, machine, functions, files: [...this.files.keys()], ...this.contents() };
  }

  protected abstract contents(): Pick<CompiledModule, "text" | "sections" | "symbols">;

  abstract readonly kind: "object" | "assembly";
  abstract switchTo(section: Section): void;
  /** Defines `symbol` as the current place. */
  abstract label(symbol: AssemblySymbol): void;
  /** Defines `symbol` as another symbol plus a number, or as a number. */
  abstract equate(symbol: AssemblySymbol, value: Expression): void;
  /** Defines `symbol` as zeros that the linker allocates, once for all modules. */
  abstract common(symbol: AssemblySymbol, size: number, align: number): void;
  abstract setSize(symbol: AssemblySymbol, size: Expression): void;
  /** Pads to a multiple of `align` bytes, unless that takes more than `maxPadding`. Code is padded with no-ops. */
  abstract align(align: number, maxPadding?: number): void;
  abstract bytes(bytes: Uint8Array): void;
  abstract zeros(count: number): void;
  /** Writes the low `size` bytes of an integer. */
  abstract integer(value: number | bigint, size: number): void;
  /** Writes a value that the linker may have to finish. */
  abstract value(value: Expression, size: number): void;
  /** Writes the distance between two labels of one section as an unsigned LEB128 number. */
  abstract ulebDistance(start: AssemblySymbol, end: AssemblySymbol): void;
  /** Changes how to unwind the current function from here on. */
  abstract frame(...directive: FrameDirective): void;
  /** Says where the following instructions of the current function come from. */
  abstract locate(position: SourcePosition): void;
}
