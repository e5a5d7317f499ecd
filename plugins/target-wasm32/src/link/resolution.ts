// Decides what each name means. A strong definition beats a weak one, a member of an archive is taken when it defines a
// name that is needed, and of the comdats with one name the first is kept.
import { Archive, isArchive } from "@ordo/assembler";
import { CompileError, type LinkInput } from "@ordo/core";
import { type Chunk, isWasm, readWasmObject, SymbolFlag, type WasmObject, type WasmSymbol } from "./read.ts";

/** The inputs of a link. */
export class Resolution {
  readonly chunks: Chunk[] = [];
  readonly symbols: WasmSymbol[] = [];
  readonly constructors: WasmObject["constructors"][number][] = [];
  private readonly definitions = new Map<string, WasmSymbol>();
  private readonly needed = new Set<string>();
  private readonly archives: Archive[] = [];
  private readonly comdats = new Map<string, WasmObject>();

  /** Returns the symbols that an object defines for others. */
  add(file: LinkInput): WasmSymbol[] {
    try {
      if (isWasm(file.bytes)) return this.addObject(readWasmObject(file));
      if (!isArchive(file.bytes)) throw new CompileError(`${file.name} is not an object or archive for WebAssembly`);
      this.archives.push(new Archive(file));
      return [];
    } catch (error) {
      throw error instanceof RangeError ? new CompileError(`${file.name} is damaged or cut short`) : error;
    }
  }

  /** Takes from the archives all that is needed, and `wanted` if they have it. Returns the names still undefined. */
  search(...wanted: string[]): string[] {
    const pending = new Set([...wanted, ...this.needed]);
    for (const name of pending) {
      for (let i = 0; i < this.archives.length && !this.definitions.has(name); i++) {
        const member = this.archives[i].take(name);
        const known = this.symbols.length;
        if (member !== undefined) this.add(member);
        for (const symbol of this.symbols.slice(known)) if (this.needed.has(symbol.name)) pending.add(symbol.name);
      }
    }
    return [...this.needed].filter((name) => !this.definitions.has(name));
  }

  definitionNamed(name: string): WasmSymbol | undefined {
    return this.definitions.get(name);
  }

  /** The definition that a symbol stands for, if there is one. */
  definitionOf(symbol: WasmSymbol): WasmSymbol | undefined {
    return symbol.flags & SymbolFlag.Local ? symbol : this.definitions.get(symbol.name);
  }

  /** Adds what the linker itself has made. */
  define(name: string, chunk: Chunk, offset = 0): WasmSymbol {
    const symbol: WasmSymbol = { kind: chunk.kind, name, flags: 0, file: chunk.file, chunk, offset };
    chunk.name ||= name;
    this.chunks.push(chunk);
    this.definitions.set(name, symbol);
    return symbol;
  }

  private addObject(object: WasmObject): WasmSymbol[] {
    const isKept = ({ comdat }: Chunk): boolean => {
      if (comdat !== undefined && !this.comdats.has(comdat)) this.comdats.set(comdat, object);
      return comdat === undefined || this.comdats.get(comdat) === object;
    };
    const offered: WasmSymbol[] = [];
    for (const chunk of object.chunks) if (isKept(chunk)) this.chunks.push(chunk);
    for (const each of object.constructors)
      if (!each.symbol.chunk || isKept(each.symbol.chunk)) this.constructors.push(each);
    for (const symbol of object.symbols) {
      const { name, flags, chunk } = symbol;
      if (chunk !== undefined && !isKept(chunk)) continue;
      this.symbols.push(symbol);
      if (flags & SymbolFlag.Local) continue;
      if (chunk !== undefined) offered.push(symbol);
      else if ((flags & SymbolFlag.Weak) === 0) this.needed.add(name);
    }
    for (const symbol of offered) this.offer(symbol);
    return offered;
  }

  private offer(symbol: WasmSymbol): void {
    const rival = this.definitions.get(symbol.name);
    if (rival !== undefined && symbol.flags & SymbolFlag.Weak) return;
    if (rival !== undefined && (rival.flags & SymbolFlag.Weak) === 0) {
      const notes = [`in ${rival.file}, and in ${symbol.file}`];
      throw new CompileError(`the symbol '${symbol.name}' is defined twice`, { notes });
    }
    this.definitions.set(symbol.name, symbol);
  }
}
