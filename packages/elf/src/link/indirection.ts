// The ways in which code reaches what the linker cannot place:
//
// - a slot in the global offset table (GOT), which the loader fills;
// - a stub in the procedure linkage table (PLT), which jumps through a slot. If code takes the address of a library's
//   function directly, the stub becomes that address for the whole process;
// - a copy of a library's variable, which the library then uses in place of its own.
//
// The loader binds everything before the program starts, so that the GOT can be made read-only.
import { alignUp, ByteWriter } from "@ordo/assembler";
import { ElfSection, ElfSymbol, SectionFlag, SectionType, SymbolBinding, SymbolType } from "../object/model.ts";
import type { LinkRequest, LinkTarget, SlotKind } from "./contract.ts";
import type { Layout } from "./layout.ts";
import { GlobalName, type Resolution } from "./resolution.ts";
import type { SharedSymbol } from "./shared-library.ts";

/** A symbol of the output, or a name that the loader binds. */
export type Referent = ElfSymbol | GlobalName;

/** A field that the loader fills in. */
export interface LoaderRelocation {
  readonly section: ElfSection;
  readonly offset: number;
  readonly type: number;
  readonly symbol: GlobalName | undefined;
  /** Known only after layout. */
  readonly addend: () => number;
}

const zero = (): number => 0;

/** The first three words of the GOT belong to the loader. */
const RESERVED_SLOTS = 3;
/** The number of the executable among the modules that have thread-local variables. */
const EXECUTABLE_MODULE = 1;

export const isFunction = ({ type }: { readonly type: number }): boolean =>
  type === SymbolType.function || type === SymbolType.ifunc;

/** The GOT, the PLT and the copied variables. */
export class Indirection {
  readonly table = new ElfSection(".got", SectionType.Progbits, SectionFlag.Alloc | SectionFlag.Write);
  readonly stubs = new ElfSection(".plt", SectionType.Progbits, SectionFlag.Alloc | SectionFlag.Execute);
  /** Copied and common variables. */
  readonly zeros = new ElfSection(".bss", SectionType.Nobits, SectionFlag.Alloc | SectionFlag.Write);
  readonly relocations: LoaderRelocation[] = [];
  /** The functions of libraries whose address is their stub's. */
  readonly canonical = new Set<GlobalName>();
  private readonly target: LinkTarget;
  private readonly kind: LinkRequest["kind"];
  private readonly resolution: Resolution;
  private readonly layout: Layout;
  private readonly wordSize: number;
  private readonly slots = new Map<SlotKind, Map<Referent | undefined, number>>();
  /** By offset, what the linker puts in the GOT. */
  private readonly words = new Map<number, () => number>();
  private readonly stubPlaces = new Map<Referent, { readonly stub: number; readonly slot: number }>();

  constructor(target: LinkTarget, { kind }: LinkRequest, resolution: Resolution, layout: Layout) {
    this.target = target;
    this.kind = kind;
    this.resolution = resolution;
    this.layout = layout;
    this.wordSize = target.machine.bits / 8;
    this.table.align = this.wordSize;
    this.table.size = RESERVED_SLOTS * this.wordSize;
    this.stubs.align = 16;
  }

  /** Makes `symbol` a definition of zeros. */
  allocate(symbol: ElfSymbol, align: number): void {
    const { zeros } = this;
    zeros.align = Math.max(zeros.align, align);
    symbol.section = zeros;
    symbol.value = alignUp(zeros.size, align);
    zeros.size = symbol.value + symbol.size;
  }

  /** Gives `referent` an address that is known when linking. */
  fixAddress(referent: Referent): void {
    if (referent instanceof ElfSymbol) {
      if (referent.type === SymbolType.ifunc) this.addStub(referent);
    } else if (isFunction(referent.shared!)) {
      this.addStub(referent);
      this.canonical.add(referent);
    } else if (referent.definition === undefined) this.copy(referent, referent.shared!);
  }

  addStub(referent: Referent): void {
    if (this.stubPlaces.has(referent)) return;
    this.stubPlaces.set(referent, { stub: this.stubs.size, slot: this.table.size });
    this.stubs.size += this.target.stubSize;
    this.table.size += this.wordSize;
  }

  /** The offset of a slot in the GOT, which is added if it is new. */
  slot(kind: SlotKind, referent: Referent): number {
    if (!this.slots.has(kind)) this.slots.set(kind, new Map());
    const slots = this.slots.get(kind)!;
    const key = kind === "thread-block" ? undefined : referent;
    if (slots.has(key)) return slots.get(key)!;
    const offset = this.table.size;
    slots.set(key, offset);
    this.table.size += this.wordSize * (kind === "address" || kind === "thread-offset" ? 1 : 2);
    if (key instanceof GlobalName) this.importIntoSlot(kind, key, offset);
    else if (kind !== "address") this.fillThreadSlot(kind, key, offset);
    else {
      this.fixAddress(key!);
      this.words.set(offset, () => this.addressOf(key!));
      this.addPointer(this.table, offset, key!, 0);
    }
    return offset;
  }

  hasSlots(kind: SlotKind): boolean {
    return this.slots.has(kind);
  }

  /** Has the loader set a word to an address, unless that is the same wherever the output is loaded. */
  addPointer(section: ElfSection, offset: number, referent: Referent, addend: number): void {
    const { word, relative } = this.target.dynamic;
    if (referent instanceof GlobalName) {
      this.relocations.push({ section, offset, type: word, symbol: referent, addend: () => addend });
    } else if (this.layout.isMovable && referent.section !== undefined) {
      const address = (): number => this.addressOf(referent) + addend;
      this.relocations.push({ section, offset, type: relative, symbol: undefined, addend: address });
    }
  }

  private leaveToLoader(offset: number, type: number, symbol: GlobalName | undefined, addend = zero): void {
    this.relocations.push({ section: this.table, offset, type, symbol, addend });
  }

  private importIntoSlot(kind: SlotKind, global: GlobalName, offset: number): void {
    const { slot, threadOffset, module, blockOffset, descriptor } = this.target.dynamic;
    const first = { address: slot, "thread-offset": threadOffset, "thread-descriptor": descriptor };
    if (kind === "thread-variable" || kind === "thread-block") {
      this.leaveToLoader(offset, module, global);
      this.leaveToLoader(offset + this.wordSize, blockOffset, global);
    } else this.leaveToLoader(offset, first[kind], global);
  }

  /** Only the loader knows where a library's block is. An executable's has a known place. */
  private fillThreadSlot(kind: SlotKind, symbol: ElfSymbol | undefined, offset: number): void {
    const { threadOffset, module, descriptor } = this.target.dynamic;
    const inBlock = symbol === undefined ? zero : (): number => this.blockOffsetOf(symbol);
    const isLibrary = this.kind === "library";
    if (kind === "thread-offset") {
      this.words.set(offset, isLibrary ? inBlock : () => this.threadOffsetOf(symbol!));
      if (isLibrary) this.leaveToLoader(offset, threadOffset, undefined, inBlock);
      return;
    }
    this.words.set(offset + this.wordSize, inBlock);
    if (kind === "thread-descriptor") this.leaveToLoader(offset, descriptor, undefined, inBlock);
    else if (isLibrary) this.leaveToLoader(offset, module, undefined);
    // A static executable brings its own `__tls_get_addr`, which adds both words to the thread pointer.
    else this.words.set(offset, () => (this.kind === "static" ? this.threadBlockOffset : EXECUTABLE_MODULE));
  }

  private get threadBlockOffset(): number {
    const { start = 0, end = 0, align = 1 } = this.layout.threadBlock ?? {};
    return this.target.threadBlockOffset(end - start, align);
  }

  /** The address of a symbol, of its stub, or of its copy. */
  addressOf(referent: Referent): number {
    const place = this.stubPlaces.get(referent);
    if (place !== undefined) return this.layout.addressOf(this.stubs) + place.stub;
    return this.layout.symbolAddress(referent instanceof GlobalName ? referent.definition! : referent);
  }

  /** The offset of a thread-local variable in the executable's block. */
  blockOffsetOf(symbol: ElfSymbol): number {
    return this.layout.symbolAddress(symbol) - (this.layout.threadBlock?.start ?? 0);
  }

  /** The offset of a thread-local variable from the thread pointer. */
  threadOffsetOf(symbol: ElfSymbol): number {
    return this.blockOffsetOf(symbol) + this.threadBlockOffset;
  }

  /** The relocations of the stubs' slots. Resolvers run last, since they may call through the others. */
  stubRelocations(): LoaderRelocation[] {
    const { jumpSlot, indirect } = this.target.dynamic;
    const relocations = [...this.stubPlaces].map(([referent, { slot: offset }]): LoaderRelocation => {
      if (referent instanceof GlobalName)
        return { section: this.table, offset, type: jumpSlot, symbol: referent, addend: zero };
      return {
        section: this.table,
        offset,
        type: indirect,
        symbol: undefined,
        addend: () => this.layout.symbolAddress(referent),
      };
    });
    return relocations.sort((a, b) => Number(a.type === indirect) - Number(b.type === indirect));
  }

  /** Writes the GOT and the PLT, once addresses are known. */
  fill(): void {
    const { layout, wordSize } = this;
    const [table, stubs] = [new ByteWriter(), new ByteWriter()];
    table.integer(layout.named(".dynamic")?.address ?? 0, wordSize);
    table.zeros(this.table.size - wordSize);
    for (const [offset, value] of this.words) table.patch(offset, wordSize, value());
    const base = layout.addressOf(this.table);
    for (const [referent, { slot }] of this.stubPlaces) {
      this.target.writeStub(stubs, this.addressOf(referent), base + slot, layout.isMovable ? base : undefined);
      if (referent instanceof ElfSymbol) table.patch(slot, wordSize, layout.symbolAddress(referent));
    }
    this.table.bytes = table.bytes;
    this.stubs.bytes = stubs.bytes;
  }

  private copy(global: GlobalName, original: SharedSymbol): void {
    const place = new ElfSymbol("");
    place.size = original.size;
    this.allocate(place, original.align);
    this.relocations.push({
      section: this.zeros,
      offset: place.value,
      type: this.target.dynamic.copy,
      symbol: global,
      addend: zero,
    });
    // The library may know the variable by other names, and all must mean the copy.
    for (const shared of [original, ...original.library.namesOf(original)]) {
      const { type, size } = shared;
      const name = shared === original ? global.name : shared.name;
      const symbol = Object.assign(new ElfSymbol(name), {
        binding: SymbolBinding.global,
        type,
        size,
        section: this.zeros,
        value: place.value,
      });
      const alias = this.resolution.globals.get(name) ?? new GlobalName(name, symbol);
      if (alias.definition !== undefined) continue;
      alias.definition = symbol;
      alias.shared = shared;
      this.resolution.globals.set(name, alias);
    }
  }
}
