// Which write a read sees, for each location by itself. No search gives up. Three layers of views keep that cheap:
//
// - all writers, which lets every other view skip code that writes nothing;
// - a family: the locations at any constant offset from one address, with the writers that may reach any of them;
// - one location, which adds the writers at a known, overlapping offset. Most locations have none, and share the
//   family's view, so a thousand fields cost no more than one.
import {
  type Analysis,
  type Block,
  BlockMap,
  type DominatorTree,
  defineAnalysis,
  dominators,
  type Instruction,
  type IrFunction,
  type MetadataNode,
  type Value,
} from "@ordo/core";
import { type AliasAnalysis, aliases, Effect, type Timing } from "./aliases.ts";
import { computesAddress, haveSameVariablePart, type LinearAddress } from "./linear-address.ts";
import { argumentLocation, blockOperationOf, locationOf, type MemoryLocation } from "./location.ts";
import { lastIndexBefore, type MemoryState, MemoryView } from "./memory-view.ts";

/** A write of a known range, at constant offsets from its group's address. */
interface RangeWrite {
  readonly writer: Instruction;
  readonly start: number;
  readonly end: number;
}

/** Small writes are listed under each granule that they touch. */
const GRANULE = 16;
const LARGEST_SMALL_WRITE = 256;

/** What is known of the addresses that differ only by a constant. */
class AddressGroup {
  readonly address: LinearAddress;
  readonly families: FamilyView[] = [];
  private readonly small = new Map<number, RangeWrite[]>();
  private readonly large: RangeWrite[] = [];

  constructor(address: LinearAddress) {
    this.address = address;
  }

  get isWritten(): boolean {
    return this.small.size + this.large.length > 0;
  }

  add(write: RangeWrite): void {
    if (write.end - write.start > LARGEST_SMALL_WRITE) this.large.push(write);
    else for (let at = Math.floor(write.start / GRANULE); at * GRANULE < write.end; at++) pushTo(this.small, at, write);
  }

  overlapping(start: number, end: number): Instruction[] {
    const found = new Set<Instruction>();
    const collect = (writes: readonly RangeWrite[] = []): void => {
      for (const write of writes) if (write.start < end && start < write.end) found.add(write.writer);
    };
    collect(this.large);
    if (end - start > LARGEST_SMALL_WRITE) for (const writes of this.small.values()) collect(writes);
    else for (let at = Math.floor(start / GRANULE); at * GRANULE < end; at++) collect(this.small.get(at));
    return [...found];
  }
}

function pushTo<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list === undefined) map.set(key, [value]);
  else list.push(value);
}

class AllWriters extends MemoryView {
  readonly writers: BlockMap<Instruction[]>;

  constructor(fn: IrFunction, tree: DominatorTree) {
    super(tree, undefined);
    this.writers = new BlockMap(fn);
  }

  lastWriterIn(block: Block, position: Instruction | undefined): Instruction | undefined {
    const writers = this.writers.get(block);
    const index = writers === undefined ? -1 : lastIndexBefore(writers, position);
    return index < 0 ? undefined : writers![index];
  }

  computesAddress(): boolean {
    return false;
  }
}

class FamilyView extends MemoryView {
  readonly access: Instruction | undefined;
  /** The views of single locations, by offset and size. */
  readonly locations = new Map<number | string, MemoryView>();
  private readonly all: AllWriters;
  private readonly address: LinearAddress;
  private readonly mayWrite: (writer: Instruction) => boolean;
  /** For a writer of anything, the last writer of this family up to it in its block; `null` if there is none. */
  private readonly lastUpTo = new Map<Instruction, Instruction | null>();

  constructor(
    tree: DominatorTree,
    all: AllWriters,
    address: LinearAddress,
    access: Instruction | undefined,
    mayWrite: (writer: Instruction) => boolean,
  ) {
    super(tree, all);
    this.all = all;
    this.address = address;
    this.access = access;
    this.mayWrite = mayWrite;
  }

  lastWriterIn(block: Block, position: Instruction | undefined): Instruction | undefined {
    const writers = this.all.writers.get(block);
    if (writers === undefined) return undefined;
    const from = lastIndexBefore(writers, position);
    let found: Instruction | null | undefined;
    for (let index = from; index >= 0 && found === undefined; index--) {
      found = this.lastUpTo.get(writers[index]);
      if (found === undefined && this.mayWrite(writers[index])) found = writers[index];
    }
    if (from >= 0) this.lastUpTo.set(writers[from], found ?? null);
    return found ?? undefined;
  }

  computesAddress(block: Block): boolean {
    return computesAddress(block, this.address);
  }
}

class LocationView extends MemoryView {
  override readonly hasOwnWriters = true;
  private readonly family: FamilyView;
  private readonly writers = new Map<Block, Instruction[]>();

  constructor(tree: DominatorTree, all: AllWriters, family: FamilyView, writers: readonly Instruction[]) {
    super(tree, all);
    this.family = family;
    for (const writer of writers) pushTo(this.writers, writer.block, writer);
    for (const list of this.writers.values()) list.sort((a, b) => (a.comesBefore(b) ? -1 : 1));
  }

  lastWriterIn(block: Block, position: Instruction | undefined): Instruction | undefined {
    const shared = this.family.lastWriterIn(block, position);
    const writers = this.writers.get(block);
    const index = writers === undefined ? -1 : lastIndexBefore(writers, position);
    return index < 0 || (shared !== undefined && writers![index].comesBefore(shared)) ? shared : writers![index];
  }

  computesAddress(block: Block): boolean {
    return this.family.computesAddress(block);
  }
}

/** The states of one location throughout a function. */
export interface LocationHistory {
  /** Whether nothing writes the location while the function runs. */
  readonly isReadOnly: boolean;
  /** Whether a store, copy or fill is known to overlap it. */
  readonly hasOwnWriters: boolean;
  /** The state before `position`, or with `undefined` at the end of the block. The block must be reachable. */
  stateIn(block: Block, position: Instruction | undefined): MemoryState;
}

const TAGS = ["tbaa", "alias.scope", "noalias"];

function haveSameTags(a: Instruction | undefined, b: Instruction | undefined): boolean {
  return a?.attachments === b?.attachments || TAGS.every((tag) => a?.getMetadata(tag) === b?.getMetadata(tag));
}

/** The memory states of one function. Answers hold until a writer is added, moved or erased. */
export class MemorySsa {
  private readonly tree: DominatorTree;
  private readonly aliases: AliasAnalysis;
  private readonly all: AllWriters;
  private readonly unwritten: LocationHistory;
  /** By their last index, or their base if they have none. */
  private readonly groups = new Map<Value, AddressGroup[]>();
  private readonly groupOfWriter = new Map<Instruction, AddressGroup>();
  /** The alias scopes that may begin more than once in a run of the function. */
  private readonly repeatedScopes = new Set<unknown>();

  /** @internal */
  constructor(fn: IrFunction) {
    this.tree = fn.analysis(dominators);
    this.aliases = fn.analysis(aliases);
    this.all = new AllWriters(fn, this.tree);
    this.unwritten = { isReadOnly: true, hasOwnWriters: false, stateIn: () => fn.entry };
    for (const block of this.tree.preorder) {
      const writers: Instruction[] = [];
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        if (!instruction.mayWriteMemory) continue;
        if (this.noteWriter(instruction)) writers.push(instruction);
      }
      if (writers.length > 0) this.all.writers.set(block, writers);
    }
  }

  /** Indexes a writer, and says whether it can write memory that the function can read. */
  private noteWriter(writer: Instruction): boolean {
    let location: MemoryLocation | undefined;
    if (writer.kind === "store" && writer.isSimple) location = locationOf(writer);
    else if (writer.kind === "call" && blockOperationOf(writer) !== undefined) location = argumentLocation(writer, 0);
    else if (writer.kind === "call" && writer.intrinsic === "experimental.noalias.scope.decl") {
      const list = writer.operand(0);
      const scopes = list.kind === "metadata" ? (list.metadata as MetadataNode | null)?.operands : undefined;
      if (writer.block !== writer.function.entry) for (const scope of scopes ?? []) this.repeatedScopes.add(scope);
      return false;
    } else if (writer.kind === "call" && writer.intrinsic === "assume") return false;
    if (location !== undefined && location.size < Number.POSITIVE_INFINITY) {
      const address = this.aliases.addressOf(location.pointer);
      const group = this.groupOf(address);
      group.add({ writer, start: address.offset, end: address.offset + location.size });
      this.groupOfWriter.set(writer, group);
    }
    return true;
  }

  private groupOf(address: LinearAddress): AddressGroup {
    const key = address.terms.at(-1)?.index ?? address.base;
    for (const group of this.groups.get(key) ?? []) if (haveSameVariablePart(group.address, address)) return group;
    const group = new AddressGroup(address);
    pushTo(this.groups, key, group);
    return group;
  }

  private timingOf(access: Instruction | undefined): Timing {
    if (this.repeatedScopes.size === 0) return "same-iteration";
    const isRepeated = (tag: string): boolean =>
      access?.getMetadata(tag)?.operands.some((scope) => this.repeatedScopes.has(scope)) ?? false;
    return isRepeated("alias.scope") || isRepeated("noalias") ? "any-iterations" : "same-iteration";
  }

  private familyOf(group: AddressGroup, { pointer, access }: MemoryLocation): FamilyView {
    for (const family of group.families) if (haveSameTags(family.access, access)) return family;
    const anywhere = { pointer, size: Number.POSITIVE_INFINITY, access };
    const timing = this.timingOf(access);
    const mayWrite = (writer: Instruction): boolean =>
      this.groupOfWriter.get(writer) !== group &&
      (this.aliases.effectOn(writer, anywhere, timing) & Effect.Write) !== 0;
    const family = new FamilyView(this.tree, this.all, group.address, access, mayWrite);
    group.families.push(family);
    return family;
  }

  /** The states of all memory together. */
  get everything(): LocationHistory {
    return this.all;
  }

  /** The states of a location. Locations that are sure to have the same writers may share one history. */
  historyOf(location: MemoryLocation): LocationHistory {
    if (this.aliases.isReadOnly(location)) return this.unwritten;
    const address = this.aliases.addressOf(location.pointer);
    const group = this.groupOf(address);
    const family = this.familyOf(group, location);
    if (!group.isWritten) return family;
    const key =
      location.size < GRANULE ? address.offset * GRANULE + location.size : `${address.offset} ${location.size}`;
    let view = family.locations.get(key);
    if (view === undefined) {
      const start = location.size < Number.POSITIVE_INFINITY ? address.offset : Number.NEGATIVE_INFINITY;
      const writers = group.overlapping(start, address.offset + location.size);
      view = writers.length === 0 ? family : new LocationView(this.tree, this.all, family, writers);
      family.locations.set(key, view);
    }
    return view;
  }
}

/** The memory states of a function: `fn.analysis(memorySsa)`. */
export const memorySsa: Analysis<MemorySsa> = defineAnalysis({
  name: "memory-ssa",
  dependsOn: "instructions",
  compute: (fn) => new MemorySsa(fn),
});
