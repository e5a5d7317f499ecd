// Finds the chunks that the exports reach, gives each its index or address, and fills in their relocations.
//
// The stack comes first in memory and grows down to address zero, so that an overflow traps and destroys no data.
// Variables follow it, and then the heap. Nothing is shared between threads, so a thread-local variable is a plain one.
import { alignUp, storeInteger } from "@ordo/assembler";
import { CompileError } from "@ordo/core";
import { type Chunk, type Import, newChunk, type Relocation, SymbolFlag, type WasmSymbol } from "./read.ts";
import type { Resolution } from "./resolution.ts";

export const STACK_SIZE = 8 << 20;
export const PAGE_SIZE = 1 << 16;
/** What names the linker in messages. */
export const LINKER = "the linker";

type Quantity = "function" | "pointer" | "address" | "distance" | "type" | "global" | "table";

/** By type of relocation: what goes in the field, and whether that is four plain bytes and not five of LEB128. */
const RELOCATIONS: Readonly<Record<number, readonly [Quantity, boolean] | undefined>> = {
  0: ["function", false],
  1: ["pointer", false],
  2: ["pointer", true],
  3: ["address", false],
  4: ["address", false],
  5: ["address", true],
  6: ["type", false],
  7: ["global", false],
  11: ["address", false],
  12: ["pointer", false],
  20: ["table", false],
  21: ["address", false],
  23: ["distance", true],
};
const UNSIGNED_ADDRESS = 3;

function storeLeb(bytes: Uint8Array, offset: number, value: number, isSigned: boolean): void {
  for (let i = 0; i < 4; i++) bytes[offset + i] = (value >> (7 * i)) | 128;
  bytes[offset + 4] = (isSigned ? value >> 28 : value >>> 28) & 127;
}

function globalOf(value: number, isMutable: boolean): Chunk {
  const bytes = Uint8Array.of(0x7f, Number(isMutable), 0x41, 0, 0, 0, 0, 0, 0x0b);
  storeLeb(bytes, 3, value, true);
  return newChunk("global", bytes, LINKER);
}

const GLOBALS: Readonly<Record<string, readonly [number, boolean]>> = {
  __stack_pointer: [STACK_SIZE, true],
  __tls_base: [0, true],
  __memory_base: [0, false],
  __table_base: [0, false],
};

const isEmpty = ({ bytes, relocations }: Chunk): boolean =>
  relocations.length === 0 && bytes.every((byte) => byte === 0);

/** The parts of a linked module. */
export class Image {
  readonly imports: (Import & { readonly name: string })[] = [];
  readonly functions: Chunk[] = [];
  readonly globals: Chunk[] = [];
  /** Those that are not all zeros, in address order. */
  readonly segments: Chunk[] = [];
  readonly signatures = new Map<string, number>();
  /** By the index of a function, its place in the table. The first place is the null pointer's. */
  readonly table = new Map<number, number>();
  /** A function's or global's index, or a segment's address. */
  readonly places = new Map<Chunk, number>();
  memorySize = 0;
  private readonly importIndices = new Map<string, number>();
  private readonly traps = new Map<string, Chunk>();
  private readonly addressGlobals = new Map<WasmSymbol, Chunk>();
  private readonly boundaries = new Map<string, number>();

  /** With `importsAll`, an undefined function comes from the host even if its object does not say so. */
  constructor(
    private readonly resolution: Resolution,
    roots: readonly Chunk[],
    private readonly importsAll: boolean,
  ) {
    for (const [name, [value, isMutable]] of Object.entries(GLOBALS))
      if (resolution.definitionNamed(name) === undefined) resolution.define(name, globalOf(value, isMutable));
    const live = this.reach(roots);
    const kept = resolution.chunks.filter((chunk) => live.has(chunk));
    for (const chunk of [...kept, ...this.traps.values()]) {
      if (chunk.kind === "function") this.places.set(chunk, this.imports.length + this.functions.push(chunk) - 1);
      if (chunk.kind === "global") this.places.set(chunk, this.globals.push(chunk) - 1);
    }
    this.layOut(kept.filter(({ kind }) => kind === "data"));
  }

  private reach(roots: readonly Chunk[]): Set<Chunk> {
    const live = new Set(roots);
    const bounded = new Set<string>();
    for (const chunk of live) {
      for (const { type, referent } of chunk.relocations) {
        if (typeof referent === "string") continue;
        const home = this.resolution.definitionOf(referent)?.chunk;
        const section = /^__(?:start|stop)_(\w+)$/.exec(referent.name)?.[1];
        if (home !== undefined) live.add(home);
        else if (referent.kind === "function") this.addUndefined(referent, RELOCATIONS[type]?.[0] === "function");
        else if (section !== undefined && bounded.size < bounded.add(section).size)
          for (const each of this.resolution.chunks) if (each.kind === "data" && each.name === section) live.add(each);
      }
    }
    return live;
  }

  private addUndefined(symbol: WasmSymbol, isCalled: boolean): void {
    const { name, flags, imported } = symbol;
    if (this.importIndices.has(name)) return;
    const namesHost = (flags & SymbolFlag.ExplicitName) !== 0 || imported!.module !== "env";
    if (flags & SymbolFlag.Weak && !namesHost) {
      const trap = { ...newChunk("function", Uint8Array.of(0, 0, 0x0b), LINKER), name, signature: imported!.signature };
      if (isCalled) this.traps.set(name, trap);
    } else if (namesHost || this.importsAll)
      this.importIndices.set(name, this.imports.push({ ...imported!, name }) - 1);
    else throw undefinedSymbol(symbol);
  }

  /** The segments of a section that the program names stay together, and those that are all zeros go last. */
  private layOut(segments: readonly Chunk[]): void {
    const sections = new Map<string, Chunk[]>();
    const zeros: Chunk[] = [];
    for (const segment of segments) {
      const section = /^\w+$/.test(segment.name) ? segment.name : "";
      if (section === "" && isEmpty(segment)) zeros.push(segment);
      else if (!sections.get(section)?.push(segment)) sections.set(section, [segment]);
    }
    let end = STACK_SIZE;
    for (const [section, members] of [...sections, ["", zeros] as const]) {
      for (const segment of members) {
        this.places.set(segment, alignUp(end, segment.align));
        end = this.places.get(segment)! + segment.bytes.length;
        if (members !== zeros) this.segments.push(segment);
      }
      if (section !== "")
        this.boundaries.set(`__start_${section}`, this.places.get(members[0])!).set(`__stop_${section}`, end);
    }
    this.memorySize = alignUp(end, PAGE_SIZE);
    if (this.memorySize >= 2 ** 32) throw new CompileError("the program's variables do not fit in 4 GiB");
    const heap = { __data_end: end, __heap_base: alignUp(end, 16), __heap_end: this.memorySize };
    const stack = { __stack_low: 0, __stack_high: STACK_SIZE, __global_base: STACK_SIZE, __dso_handle: STACK_SIZE };
    for (const [name, address] of Object.entries({ ...heap, ...stack })) this.boundaries.set(name, address);
  }

  typeIndex(signature: string): number {
    if (!this.signatures.has(signature)) this.signatures.set(signature, this.signatures.size);
    return this.signatures.get(signature)!;
  }

  /** The index of a global that holds the address of a variable or function. */
  addressGlobal(symbol: WasmSymbol): number {
    const key = this.resolution.definitionOf(symbol) ?? symbol;
    if (!this.addressGlobals.has(key)) {
      const global = globalOf(key.kind === "function" ? this.pointerTo(key) : this.addressOf(key), false);
      this.addressGlobals.set(key, global);
      this.places.set(global, this.globals.push(global) - 1);
    }
    return this.places.get(this.addressGlobals.get(key)!)!;
  }

  /** The bytes of a chunk, with its fields filled in. */
  relocated(chunk: Chunk): Uint8Array {
    const bytes = Uint8Array.from(chunk.bytes);
    for (const relocation of chunk.relocations) {
      const { type, offset } = relocation;
      const [quantity, isWord] = RELOCATIONS[type] ?? [];
      if (quantity === undefined)
        throw new CompileError(`${chunk.file} has a relocation of type ${type}, which is not supported`);
      const value =
        this.quantity(quantity, relocation) - (quantity === "distance" ? this.places.get(chunk)! + offset : 0);
      if (isWord) storeInteger(bytes, offset, 4, value);
      else storeLeb(bytes, offset, value, type !== UNSIGNED_ADDRESS);
    }
    return bytes;
  }

  private quantity(quantity: Quantity, { referent, addend }: Relocation): number {
    if (typeof referent === "string") return this.typeIndex(referent);
    if (quantity === "table") return 0;
    const definition = this.resolution.definitionOf(referent);
    if (definition !== undefined && definition.kind !== referent.kind)
      throw new CompileError(`'${referent.name}' is ${describe(definition)}, but ${describe(referent)}`);
    if (quantity === "function") return this.calleeIndex(referent, definition);
    if (quantity === "pointer") return this.pointerTo(referent);
    if (quantity !== "global") return this.addressOf(referent) + addend;
    if (referent.kind !== "global") return this.addressGlobal(referent);
    if (definition === undefined) throw undefinedSymbol(referent);
    return this.places.get(definition.chunk!)!;
  }

  /** An engine refuses the whole module if a call's type is not its callee's, so that is reported here, by name. */
  private calleeIndex(symbol: WasmSymbol, definition: WasmSymbol | undefined): number {
    const imported = definition === undefined ? this.importIndices.get(symbol.name) : undefined;
    const callee = imported === undefined ? (definition?.chunk ?? this.traps.get(symbol.name)!) : undefined;
    if ((callee ?? this.imports[imported!]).signature !== (symbol.imported ?? symbol.chunk)!.signature) {
      const notes = [`it is called in ${symbol.file}`, ...(definition ? [`it is defined in ${definition.file}`] : [])];
      throw new CompileError(`the function '${symbol.name}' is declared with two different types`, { notes });
    }
    return imported ?? this.places.get(callee!)!;
  }

  private pointerTo(symbol: WasmSymbol): number {
    const home = this.resolution.definitionOf(symbol)?.chunk;
    const index = home === undefined ? this.importIndices.get(symbol.name) : this.places.get(home);
    if (index === undefined) return 0;
    if (!this.table.has(index)) this.table.set(index, this.table.size + 1);
    return this.table.get(index)!;
  }

  addressOf(symbol: WasmSymbol): number {
    const definition = this.resolution.definitionOf(symbol);
    if (definition !== undefined) return this.places.get(definition.chunk!)! + definition.offset!;
    if (!this.boundaries.has(symbol.name) && (symbol.flags & SymbolFlag.Weak) === 0) throw undefinedSymbol(symbol);
    return this.boundaries.get(symbol.name) ?? 0;
  }
}

const describe = ({ kind, file }: WasmSymbol): string => `${kind === "data" ? "a variable" : `a ${kind}`} in ${file}`;

function undefinedSymbol({ name, file }: WasmSymbol): CompileError {
  const notes = [`'${name}' is used in ${file}`, "name the file that defines it, or its library with -l"];
  return new CompileError(`undefined symbol '${name}'`, { notes });
}
