// The ways in which an executable at a fixed address reaches what the linker cannot place:
//
// - a slot in the global offset table (GOT), which the loader fills;
// - a stub in the procedure linkage table (PLT), which jumps through a slot. If code takes the address of a library's
//   function directly, the stub becomes that address for the whole process;
// - a copy of a library's variable, which the library then uses in place of its own.
//
// The loader binds everything before the program starts, so that the GOT can be made read-only.
import { alignUp, ByteWriter } from "../byte-writer.ts";
import { ElfSection, ElfSymbol, SectionFlag, SectionType, SymbolBinding, SymbolType } from "../object/model.ts";
import type { LinkTarget, SlotKind } from "./contract.ts";
import type { Layout } from "./layout.ts";
import { GlobalName, type Resolution } from "./resolution.ts";
import type { SharedSymbol } from "./shared-library.ts";

/** A symbol of the executable, or a name that a library defines. */
export type Referent = ElfSymbol | GlobalName;

/** A field that the loader fills in. */
export interface LoaderRelocation {
  readonly section: ElfSection;
  readonly offset: number;
  readonly type: number;
  readonly symbol: GlobalName | undefined;
  readonly addend: number;
}

/** The first three words of the GOT belong to the loader. */
const RESERVED_SLOTS = 3;
/** The number of the executable among the modules that have thread-local variables. */
const EXECUTABLE_MODULE = 1;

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
  private readonly resolution: Resolution;
  private readonly layout: Layout;
  private readonly wordSize: number;
  private readonly slots = new Map<SlotKind, Map<Referent | undefined, number>>();
  private readonly stubPlaces = new Map<Referent, { readonly stub: number; readonly slot: number }>();

  constructor(target: LinkTarget, resolution: Resolution, layout: Layout) {
    this.target = target;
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
    } else if (referent.shared!.type === SymbolType.function || referent.shared!.type === SymbolType.ifunc) {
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
    if (key instanceof GlobalName) {
      const { slot, threadOffset, module, blockOffset } = this.target.dynamic;
      const types = kind === "address" ? [slot] : kind === "thread-offset" ? [threadOffset] : [module, blockOffset];
      types.forEach((type, index) => {
        this.relocations.push({
          section: this.table,
          offset: offset + index * this.wordSize,
          type,
          symbol: key,
          addend: 0,
        });
      });
    } else this.fixAddress(referent);
    return offset;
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
    const { start = 0, end = 0, align = 1 } = this.layout.threadBlock ?? {};
    return this.blockOffsetOf(symbol) + this.target.threadBlockOffset(end - start, align);
  }

  /** The relocations of the stubs' slots. Resolvers run last, since they may call through the others. */
  stubRelocations(): LoaderRelocation[] {
    const { jumpSlot, indirect } = this.target.dynamic;
    const relocations = [...this.stubPlaces].map(([referent, { slot: offset }]): LoaderRelocation => {
      if (referent instanceof GlobalName)
        return { section: this.table, offset, type: jumpSlot, symbol: referent, addend: 0 };
      return {
        section: this.table,
        offset,
        type: indirect,
        symbol: undefined,
        addend: this.layout.symbolAddress(referent),
      };
    });
    return relocations.sort((a, b) => Number(a.type === indirect) - Number(b.type === indirect));
  }

  /** Writes the GOT and the PLT, once addresses are known. */
  fill(): void {
    const { layout, wordSize } = this;
    const [table, stubs] = [new ByteWriter(), new ByteWriter()];
    table.integer(layout.named(".dynamic")!.address, wordSize);
    table.zeros(this.table.size - wordSize);
    for (const [kind, slots] of this.slots) {
      for (const [referent, offset] of slots) {
        if (referent instanceof GlobalName) continue;
        if (kind === "address") table.patch(offset, wordSize, this.addressOf(referent!));
        else if (kind === "thread-offset") table.patch(offset, wordSize, this.threadOffsetOf(referent!));
        else table.patch(offset, wordSize, EXECUTABLE_MODULE);
        if (kind === "thread-variable") table.patch(offset + wordSize, wordSize, this.blockOffsetOf(referent!));
      }
    }
    for (const [referent, { slot }] of this.stubPlaces) {
      this.target.writeStub(stubs, this.addressOf(referent), layout.addressOf(this.table) + slot);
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
      addend: 0,
    });
    // The library may know the variable by other names, and all must mean the copy.
    for (const shared of original.library.namesOf(original)) {
      const { name, type, size } = shared;
      const symbol = Object.assign(new ElfSymbol(name), {
        binding: SymbolBinding.global,
        type,
        size,
        section: this.zeros,
        value: place.value,
      });
      const alias = this.resolution.globals.get(name) ?? new GlobalName(symbol);
      if (alias.definition !== undefined) continue;
      alias.definition = symbol;
      alias.shared = shared;
      this.resolution.globals.set(name, alias);
    }
  }
}
