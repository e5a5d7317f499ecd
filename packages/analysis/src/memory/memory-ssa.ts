// Which write a read sees, for each location by itself. Three layers of views keep that cheap:
//
// - all writers, which lets every other view skip code that writes nothing;
// - a family: the locations at any constant offset from one address, with the writers that may reach any of them;
// - one location, which adds the writers at a known, overlapping offset. Most locations have none, and share the
//   family's view, so a thousand fields cost no more than one.
//
// No single search has a limit. All those of a function share a budget that is linear in its size.
import {
  type Analysis,
  type Attachment,
  type Block,
  BlockMap,
  type DominatorTree,
  defineAnalysis,
  dominators,
  type Instruction,
  type IrFunction,
  type MetadataNode,
} from "@ordo/core";
import { type AliasAnalysis, aliases, Effect, type Timing } from "./aliases.ts";
import { type Escapes, escapes } from "./escapes.ts";
import { computesAddress, haveSameVariablePart, type LinearAddress } from "./linear-address.ts";
import { argumentLocation, blockOperationOf, locationOf, type MemoryLocation } from "./location.ts";
import { type Budget, lastIndexBefore, type MemoryState, MemoryView } from "./memory-view.ts";

/** A write of a known range, at constant offsets from its group's address. */
interface RangeWrite {
  readonly writer: Instruction;
  readonly start: number;
  readonly end: number;
}

/** Small writes are listed under each granule that they touch. */
const GRANULE = 16;
const LARGEST_SMALL_WRITE = 256;
const FIRST_STEPS = 20_000;
const STEPS_PER_VALUE = 16;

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

  constructor(fn: IrFunction, tree: DominatorTree, budget: Budget) {
    super(tree, budget, undefined);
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
  /** The metadata that its answers rest on. The access that had it may lose it. */
  readonly attachments: readonly Attachment[];
  /** The views of single locations, by offset and size. */
  readonly locations = new Map<number | string, MemoryView>();
  private readonly all: AllWriters;
  private readonly address: LinearAddress;
  private readonly mayWrite: (writer: Instruction) => boolean;
  /** For a writer of anything, the last writer of this family up to it in its block; `null` if there is none. */
  private readonly lastUpTo = new Map<number, Instruction | null>();

  constructor(
    tree: DominatorTree,
    all: AllWriters,
    address: LinearAddress,
    attachments: readonly Attachment[],
    mayWrite: (writer: Instruction) => boolean,
  ) {
    super(tree, all.budget, all);
    this.all = all;
    this.address = address;
    this.attachments = attachments;
    this.mayWrite = mayWrite;
  }

  lastWriterIn(block: Block, position: Instruction | undefined): Instruction | undefined {
    const writers = this.all.writers.get(block);
    if (writers === undefined) return undefined;
    const from = lastIndexBefore(writers, position);
    let found: Instruction | null | undefined;
    for (let index = from; index >= 0 && found === undefined; index--) {
      found = this.lastUpTo.get(writers[index].id);
      if (found === undefined && (!this.spend() || this.mayWrite(writers[index]))) found = writers[index];
    }
    if (from >= 0) this.lastUpTo.set(writers[from].id, found ?? null);
    return found ?? undefined;
  }

  computesAddress(block: Block): boolean {
    return computesAddress(block, this.address);
  }
}

class LocationView extends MemoryView {
  private readonly family: FamilyView;
  private readonly writers = new Map<number, Instruction[]>();

  constructor(tree: DominatorTree, all: AllWriters, family: FamilyView, writers: readonly Instruction[]) {
    super(tree, all.budget, all);
    this.family = family;
    for (const writer of writers) pushTo(this.writers, writer.block.id, writer);
    for (const list of this.writers.values()) list.sort((a, b) => (a.comesBefore(b) ? -1 : 1));
  }

  lastWriterIn(block: Block, position: Instruction | undefined): Instruction | undefined {
    const shared = this.family.lastWriterIn(block, position);
    const writers = this.writers.get(block.id);
    const index = writers === undefined ? -1 : lastIndexBefore(writers, position);
    return index < 0 || (shared !== undefined && writers![index].comesBefore(shared)) ? shared : writers![index];
  }

  computesAddress(block: Block): boolean {
    return this.family.computesAddress(block);
  }
}

/** The states of one location throughout a function. */
export interface LocationHistory {
  /** The state before `position`, or with `undefined` at the end of the block. The block must be reachable. */
  stateIn(block: Block, position: Instruction | undefined): MemoryState;
}

const TAGS = ["tbaa", "alias.scope", "noalias"];

function haveSameTags(a: readonly Attachment[], b: readonly Attachment[]): boolean {
  const find = (attachments: readonly Attachment[], tag: string): MetadataNode | undefined =>
    attachments.find(({ name }) => name === tag)?.node;
  return a === b || TAGS.every((tag) => find(a, tag) === find(b, tag));
}

/**
 * The memory states of one function. Answers hold until a writer is added, moved or erased, or an edge changes. Values
 * may be replaced by equal ones meanwhile.
 */
export class MemorySsa {
  private readonly aliases: AliasAnalysis;
  private readonly tree: DominatorTree;
  private readonly escapes: Escapes;
  private readonly all: AllWriters;
  private readonly unwritten: LocationHistory;
  /** By the id of their last index, or their base if they have none. */
  private readonly groups = new Map<number, AddressGroup[]>();
  private readonly groupOfWriter = new Map<number, AddressGroup>();
  /** The alias scopes that may begin more than once in a run of the function. */
  private readonly repeatedScopes = new Set<unknown>();

  /** @internal */
  constructor(fn: IrFunction) {
    this.tree = fn.analysis(dominators);
    this.aliases = fn.analysis(aliases);
    this.all = new AllWriters(fn, this.tree, { steps: FIRST_STEPS + STEPS_PER_VALUE * fn.valueIdLimit });
    this.escapes = fn.analysis(escapes);
    this.unwritten = { stateIn: () => fn.entry };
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
      this.groupOfWriter.set(writer.id, group);
    }
    return true;
  }

  private groupOf(address: LinearAddress): AddressGroup {
    const key = (address.terms.at(-1)?.index ?? address.base).id;
    for (const group of this.groups.get(key) ?? []) if (haveSameVariablePart(group.address, address)) return group;
    const group = new AddressGroup(address);
    pushTo(this.groups, key, group);
    return group;
  }

  private timingOf(access: Instruction | undefined): Timing {
    if (this.repeatedScopes.size === 0) return "same-iteration";
    const isRepeated = (tag: string): boolean =>
      access?.getMetadata(tag)?.operands.some((scope) => this.repeatedScopes.has(scope)) ?? false;
    return isRepeated("alias.scope") || isRepeated("noalias") ? "any-scopes" : "same-iteration";
  }

  private familyOf(group: AddressGroup, { pointer, access }: MemoryLocation): FamilyView {
    const attachments = access?.attachments ?? [];
    for (const family of group.families) if (haveSameTags(family.attachments, attachments)) return family;
    const anywhere = { pointer, size: Number.POSITIVE_INFINITY, access, address: group.address };
    const timing = this.timingOf(access);
    const mayWrite = (writer: Instruction): boolean =>
      this.groupOfWriter.get(writer.id) !== group &&
      (this.aliases.effectOn(writer, anywhere, timing) & Effect.Write) !== 0 &&
      !this.escapes.isHiddenFrom(group.address.base, writer);
    const family = new FamilyView(this.tree, this.all, group.address, attachments, mayWrite);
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
    const address = location.address ?? this.aliases.addressOf(location.pointer);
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
