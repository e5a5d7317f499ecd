// A compiled module in the terms of a WebAssembly object: functions, data segments, and the symbols of both. The object
// and the text are written from this.
import type {
  AssemblySymbol,
  CompiledFunction,
  CompiledModule,
  CompiledSection,
  Fixup,
  Section,
} from "@ordo/assembler";
import { CompileError, type Constant, constantParts, quoteName } from "@ordo/core";
import type { Features } from "../features.ts";
import type { Signature } from "../instructions.ts";
import type { Symbols } from "../symbols.ts";
import { Relocation } from "./encode.ts";

const DEFAULT_PRIORITY = 65535;

/** A function's bytes, and the fixups among them, whose offsets count from `start`. */
export interface DefinedFunction {
  readonly compiled: CompiledFunction;
  readonly symbol: AssemblySymbol;
  readonly bytes: Uint8Array;
  readonly start: number;
  readonly fixups: readonly Fixup[];
}

export interface Segment extends CompiledSection {
  readonly name: string;
}

export class ObjectContents {
  readonly features: Features;
  readonly functions: DefinedFunction[] = [];
  readonly segments: Segment[] = [];
  readonly constructors: { readonly priority: number; readonly symbol: AssemblySymbol }[] = [];
  /** Every symbol that is defined under a name or is mentioned, with its index. */
  readonly symbols: Map<AssemblySymbol, number> = new Map();
  private readonly table: Symbols;
  private readonly used: ReadonlySet<Constant | undefined>;
  private readonly functionsByPlace = new Map<Section | undefined, Map<number, number>>();
  private readonly segmentIndexes = new Map<Section | AssemblySymbol | undefined, number>();

  constructor(module: CompiledModule, table: Symbols, features: Features) {
    const used = module.source.getGlobal("llvm.used");
    this.used = new Set(used?.kind === "variable" && used.initializer ? constantParts(used.initializer) : []);
    this.table = table;
    this.features = features;
    for (const symbol of module.symbols) this.mention(symbol);
    this.addFunctions(module);
    for (const compiled of module.sections) this.addSection(compiled);
    // WebAssembly has no common symbols. Weak ones are as near as it gets.
    for (const symbol of module.symbols.filter(({ commonAlign }) => commonAlign > 0)) {
      const section = { ...module.sections[0].section, type: "nobits", flags: "aw" } as const;
      const { name, size, commonAlign: align } = symbol;
      symbol.binding = "weak";
      this.segmentIndexes.set(symbol, this.segments.length);
      this.segments.push({ name: `.bss.${name}`, section, size, align, bytes: new Uint8Array(0), fixups: [] });
    }
  }

  /** `undefined` unless the symbol is a function. */
  signatureOf(symbol: AssemblySymbol): Signature | undefined {
    return this.table.signatureOf(symbol);
  }

  /** The index in `functions` of what a symbol of a function is defined as. */
  functionOf({ section, offset }: AssemblySymbol): number | undefined {
    return this.functionsByPlace.get(section)?.get(offset);
  }

  /** The index in `segments` of where a symbol of data is defined. */
  segmentOf(symbol: AssemblySymbol): number | undefined {
    return this.segmentIndexes.get(symbol.section ?? symbol);
  }

  nameOf(symbol: AssemblySymbol): string {
    return symbol.name || `.Ldata${this.symbols.get(symbol)}`;
  }

  /** Whether the linker must keep it. */
  isRetained({ global }: AssemblySymbol): boolean {
    return this.used.has(global);
  }

  /** The value of a function's `"wasm-NAME"` attribute. */
  attributeOf({ global }: AssemblySymbol, name: "export-name" | "import-module" | "import-name"): string | undefined {
    return global?.kind === "function" ? global.attributes.function.string(`wasm-${name}`) : undefined;
  }

  private mention(symbol: AssemblySymbol): void {
    if (symbol.type === "ifunc")
      throw new CompileError(`the ifunc @${quoteName(symbol.name)} is not supported on WebAssembly`);
    if (!this.symbols.has(symbol)) this.symbols.set(symbol, this.symbols.size);
  }

  private addFunctions({ sections, functions }: CompiledModule): void {
    const cursors = new Map(sections.map((compiled) => [compiled.section, { ...compiled, next: 0 }]));
    for (const compiled of functions) {
      const { section, offset: start } = compiled.start;
      const cursor = cursors.get(section!)!;
      const first = cursor.next;
      while (cursor.fixups[cursor.next]?.offset < compiled.end.offset) cursor.next++;
      const [symbol, fixups] = [this.table.of(compiled.source!), cursor.fixups.slice(first, cursor.next)];
      if (!this.functionsByPlace.has(section)) this.functionsByPlace.set(section, new Map());
      this.functionsByPlace.get(section)!.set(start, this.functions.length);
      this.functions.push({
        compiled,
        symbol,
        bytes: cursor.bytes.subarray(start, compiled.end.offset),
        start,
        fixups,
      });
      this.mention(symbol);
      for (const fixup of fixups) if (fixup.kind.type !== Relocation.TypeIndex) this.mention(fixup.symbol);
    }
  }

  private addSection(compiled: CompiledSection): void {
    const { section, fixups } = compiled;
    if (section.flags.includes("x")) return;
    for (const { symbol, addend, kind } of fixups) {
      this.mention(symbol);
      // The address of a function is its index in the table, to which a relocation can add nothing.
      if ((addend !== 0 || kind.isRelative) && this.signatureOf(symbol) !== undefined) {
        const what = kind.isRelative ? "the distance to" : "an offset from";
        throw new CompileError(`WebAssembly's data cannot hold ${what} the function @${quoteName(symbol.name)}`);
      }
    }
    if (section.type === "init_array") {
      const priority = Number(section.name.split(".")[2] ?? DEFAULT_PRIORITY);
      for (const { symbol } of fixups) this.constructors.push({ priority, symbol });
      return;
    }
    this.segmentIndexes.set(section, this.segments.length);
    // With one thread, its variables are like any others.
    this.segments.push({ ...compiled, name: section.name.replace(/^\.t(data|bss)\b/, ".$1") });
  }
}
