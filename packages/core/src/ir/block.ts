// A basic block: phis, then other instructions, then one terminator. Its predecessor list follows the terminators
// that name it, by itself; its phis do not, and whoever changes an edge updates them.
import { positionIn, putAt, removeAt } from "./block-lists.ts";
import type { BlockAddress } from "./constant.ts";
import type { IrFunction } from "./function.ts";
import { NO_BLOCKS } from "./instruction.ts";
import type { Instruction, PhiInstruction, Terminator } from "./instruction-kinds.ts";
import { InstructionIterator } from "./iterators.ts";
import { Trait } from "./opcodes.ts";
import type { Mutable } from "./value.ts";

/** Order numbers leave this gap, so that most insertions need no renumbering. */
const ORDER_GAP = 256;

/** A basic block. Make one with `IrFunction.addBlock`. Iterating it visits its instructions. */
export class Block implements Iterable<Instruction> {
  readonly function: IrFunction;
  /** A small number that is unique in the function. */
  readonly id: number;
  /** A hint for the printer, which makes names unique. It may be empty. */
  name: string;
  readonly previous: Block | null = null;
  readonly next: Block | null = null;
  readonly first: Instruction | null = null;
  readonly last: Instruction | null = null;
  /** The last instruction, which in a finished block is a terminator. */
  readonly terminator: Terminator = null!;
  /** One entry for each edge out of the block. The array changes with the edges. */
  readonly successors: readonly Block[] = NO_BLOCKS;
  /** One entry for each edge into the block, in no fixed order. The array changes with the edges. */
  readonly predecessors: readonly Block[] = [];
  /** False once the block is erased. */
  readonly isAttached: boolean = false;
  /** @internal */
  address: BlockAddress | null = null;
  private isOrdered = true;

  /** @internal */
  constructor(owner: IrFunction, id: number, name: string) {
    this.function = owner;
    this.id = id;
    this.name = name;
  }

  /** Whether the block ends in a terminator yet. */
  get isTerminated(): boolean {
    const { last } = this;
    return last !== null && (last.traits & Trait.Terminator) !== 0;
  }

  /** The predecessor, if exactly one edge leads here. */
  get singlePredecessor(): Block | undefined {
    return this.predecessors.length === 1 ? this.predecessors[0] : undefined;
  }

  get phis(): Iterable<PhiInstruction> {
    return new InstructionIterator<PhiInstruction>(this, "phis");
  }

  get firstNonPhi(): Instruction {
    let instruction = this.first;
    while (instruction?.kind === "phi") instruction = instruction.next;
    return instruction!;
  }

  /** The first instruction before which ordinary code may stand: past the phis and the landing pad. */
  get firstInsertionPoint(): Instruction {
    const instruction = this.firstNonPhi;
    return instruction?.kind === "landingpad" ? instruction.next! : instruction;
  }

  get isLandingPad(): boolean {
    return this.firstNonPhi?.kind === "landingpad";
  }

  /** Whether a `blockaddress` has been made of it. Such a block may be erased only when it is unreachable. */
  get isAddressTaken(): boolean {
    return this.address !== null;
  }

  [Symbol.iterator](): Iterator<Instruction> {
    return new InstructionIterator(this, "block");
  }

  /** Removes from each phi the entry of one edge from `predecessor`. */
  removePhiEntries(predecessor: Block): void {
    for (let phi = this.first; phi?.kind === "phi"; phi = phi.next) {
      const index = positionIn(phi.blocks, predecessor);
      if (index >= 0) phi.removeIncoming(index);
    }
  }

  /** Makes the phis' entries for `old` name `predecessor` instead. */
  renamePhiEntries(old: Block, predecessor: Block): void {
    if (old === predecessor) return;
    for (let phi = this.first; phi?.kind === "phi"; phi = phi.next) {
      const { blocks } = phi;
      for (let i = positionIn(blocks, old); i >= 0; i = positionIn(blocks, old)) phi.setIncomingBlock(i, predecessor);
    }
  }

  /** Appends `first` and the rest of its block, with that block's edges. Phis are left to the caller. */
  takeTail(first: Instruction): void {
    const { block: source, previous } = first;
    const { last } = this;
    const end = source.last!;
    if (previous === null) this.function.debugRecords?.noteMovedStart(source, this, last);
    if (previous === null) (source as Mutable<Block>).first = null;
    else (previous as Mutable<Instruction>).next = null;
    source.endWith(previous);
    if (last === null) (this as Mutable<Block>).first = first;
    else (last as Mutable<Instruction>).next = first;
    (first as Mutable<Instruction>).previous = last;
    this.endWith(end);
    let order = last === null ? 0 : last.order;
    for (let moved: Instruction | null = first; moved !== null; moved = moved.next) {
      order += ORDER_GAP;
      moved.order = order;
      (moved as Mutable<Instruction>).block = this;
    }
    const { successors } = this;
    for (let i = 0; i < successors.length; i++) {
      const predecessors = successors[i].predecessors as Block[];
      putAt(predecessors, positionIn(predecessors, source), this);
    }
    this.function.touchControlFlow();
  }

  /** Appends all that stands before `position` in its block to this block, which must be empty. */
  takeHead(position: Instruction): void {
    const { block: source, function: owner } = position;
    const records = owner.debugRecords;
    records?.noteMovedStart(source, this, null);
    // Each record stays with the instruction that it follows.
    (owner as Mutable<IrFunction>).debugRecords = undefined;
    while (source.first !== position) source.first!.moveToEnd(this);
    (owner as Mutable<IrFunction>).debugRecords = records;
  }

  /** Moves the block in the function's list, to stand after `position`. */
  moveAfter(position: Block): void {
    if (position === this || position.next === this) return;
    this.function.unlinkBlock(this);
    this.function.linkBlock(this, position.next);
  }

  /** Moves the block in the function's list, to stand before `position` or else last. The first block is the entry. */
  moveBefore(position: Block | null): void {
    if (position === this || position === this.next) return;
    this.function.unlinkBlock(this);
    this.function.linkBlock(this, position);
  }

  /**
   * Erases the block and its instructions. The phis of its successors, the edges into it and the uses of its values
   * are left to the caller. An address that was taken of it stands for some address that is never jumped to.
   */
  erase(): void {
    while (this.last !== null) this.last.erase();
    if (!this.isAttached) return;
    this.function.debugRecords?.noteErasedBlock(this);
    this.function.unlinkBlock(this);
  }

  /** @internal */
  insert(instruction: Instruction, before: Instruction | null): void {
    const self = this as Mutable<Block>;
    const node = instruction as Mutable<Instruction>;
    const previous = before === null ? this.last : before.previous;
    node.block = this;
    node.isAttached = true;
    node.previous = previous;
    node.next = before;
    if (previous === null) self.first = instruction;
    else (previous as Mutable<Instruction>).next = instruction;
    if (before === null) this.endWith(instruction);
    else (before as Mutable<Instruction>).previous = instruction;

    const low = previous === null ? 0 : previous.order;
    node.order = before === null ? low + ORDER_GAP : low + ((before.order - low) >> 1);
    if (node.order <= low) this.isOrdered = false;

    const owner = this.function as Mutable<IrFunction>;
    if (node.id < 0) node.id = owner.valueIdLimit++;
    owner.version++;
    if ((node.traits & Trait.Terminator) === 0) return;
    const successors = node.blocks;
    for (let i = 0; i < successors.length; i++) successors[i].addEdgeFrom(this);
  }

  /** @internal */
  remove(instruction: Instruction): void {
    this.function.debugRecords?.noteRemoval(instruction);
    const { previous, next } = instruction;
    if (previous === null) (this as Mutable<Block>).first = next;
    else (previous as Mutable<Instruction>).next = next;
    if (next === null) this.endWith(previous);
    else (next as Mutable<Instruction>).previous = previous;
    (this.function as Mutable<IrFunction>).version++;
    (instruction as Mutable<Instruction>).block = null!;
    (instruction as Mutable<Instruction>).isAttached = false;
    if ((instruction.traits & Trait.Terminator) === 0) return;
    const successors = instruction.blocks;
    for (let i = successors.length - 1; i >= 0; i--) successors[i].removeEdgeFrom(this);
  }

  private endWith(last: Instruction | null): void {
    const self = this as Mutable<Block>;
    self.last = last;
    self.terminator = last as Terminator;
    self.successors = last === null || (last.traits & Trait.Terminator) === 0 ? NO_BLOCKS : last.blocks;
  }

  /** @internal */
  ensureOrder(): void {
    if (this.isOrdered) return;
    let order = 0;
    for (let instruction = this.first; instruction !== null; instruction = instruction.next) {
      order += ORDER_GAP;
      instruction.order = order;
    }
    this.isOrdered = true;
  }

  /** @internal */
  addEdgeFrom(predecessor: Block): void {
    putAt(this.predecessors as Block[], this.predecessors.length, predecessor);
    this.function.touchControlFlow();
  }

  /** @internal */
  removeEdgeFrom(predecessor: Block): void {
    const predecessors = this.predecessors as Block[];
    const last = predecessors.length - 1;
    removeAt(predecessors, predecessors[last] === predecessor ? last : positionIn(predecessors, predecessor));
    this.function.touchControlFlow();
  }
}
