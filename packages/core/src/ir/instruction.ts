// What all instructions share: operands, successors, a place in a block, and metadata. Every change goes through a
// method here, which keeps use lists and predecessor lists right and tells the function that it has changed.
import type { Block } from "./block.ts";
import type { IrFunction } from "./function.ts";
import type { BinaryInstruction, Call, CastInstruction, Instruction, Terminator } from "./instruction-kinds.ts";
import { type Attachment, findAttachment, type MetadataNode, NO_ATTACHMENTS, withAttachment } from "./metadata.ts";
import { Trait } from "./opcodes.ts";
import type { Type } from "./type.ts";
import { type Mutable, noteCallee, type Operands, Use, type Value, ValueBase } from "./value.ts";

/** @internal */
export const NO_BLOCKS: Block[] = [];
const NO_USES: Use[] = [];

/** What every instruction has. Make one with a `Builder`, or with `clone`. */
export abstract class InstructionBase extends ValueBase {
  /** A hint for the printer, which makes names unique. It may be empty. */
  name: string;
  /** The block that holds it. Only meaningful while {@link isAttached}. */
  readonly block: Block;
  /** Whether it is in a block: false once it is erased, and for a clone that has not been placed. */
  readonly isAttached: boolean;
  readonly previous: Instruction | null;
  readonly next: Instruction | null;
  readonly operandCount: number;
  /** The `!dbg` location. */
  location: MetadataNode | undefined;
  /** @internal */
  use0: Use | null;
  /** @internal */
  use1: Use | null;
  /** @internal */
  moreUses: Use[];
  /** @internal The successors of a terminator, or the incoming blocks of a phi. */
  blocks: Block[];
  /** @internal */
  flagBits: number;
  /** @internal */
  attached: readonly Attachment[];
  /** @internal Increases along the block, while the block says that its order is known. */
  order: number;

  /** @internal */
  constructor(kind: string, type: Type, traits: number) {
    super();
    const self = this as Mutable<ValueBase>;
    self.kind = kind;
    self.type = type;
    self.id = -1;
    self.traits = traits;
    self.firstUse = null;
    // Fields lie in memory in this order, so those that every walk over a block reads share a cache line or two.
    this.next = null;
    (this as Operands).lhs = undefined;
    (this as Operands).rhs = undefined;
    this.operandCount = 0;
    this.block = null!;
    this.isAttached = false;
    this.previous = null;
    this.flagBits = 0;
    (this as Operands).intrinsic = "";
    (this as Operands).callee = undefined;
    (this as Operands).addressParts = undefined;
    this.name = "";
    this.location = undefined;
    this.use0 = null;
    this.use1 = null;
    this.moreUses = NO_USES;
    this.blocks = NO_BLOCKS;
    this.attached = NO_ATTACHMENTS;
    this.order = 0;
  }

  override isInstruction(): this is Instruction {
    return true;
  }

  override isBinary(): this is BinaryInstruction {
    return (this.traits & Trait.Binary) !== 0;
  }

  override isCast(): this is CastInstruction {
    return (this.traits & Trait.Cast) !== 0;
  }

  override isCall(): this is Call {
    return (this.traits & Trait.Call) !== 0;
  }

  override isTerminator(): this is Terminator {
    return (this.traits & Trait.Terminator) !== 0;
  }

  override get hasUses(): boolean {
    return this.firstUse !== null;
  }

  override get hasOneUse(): boolean {
    return this.firstUse !== null && this.firstUse.next === null;
  }

  get function(): IrFunction {
    return this.block.function;
  }

  /** @internal */
  touch(): void {
    if (this.block !== null) (this.block.function as Mutable<IrFunction>).version++;
  }

  /** A set of `Flag` bits. */
  get flags(): number {
    return this.flagBits;
  }

  set flags(flags: number) {
    if (flags === this.flagBits) return;
    this.flagBits = flags;
    this.touch();
  }

  /** Whether it has all the given `Flag` bits. */
  hasFlags(flags: number): boolean {
    return (this.flagBits & flags) === flags;
  }

  /** Whether the two operands of this arithmetic may be exchanged. */
  get isCommutative(): boolean {
    return (this.traits & Trait.Commutative) !== 0;
  }

  /** Whether its kind computes a result from its operands alone: no phi, call, terminator or memory operation. */
  get isPure(): boolean {
    return (this.traits & Trait.Pure) !== 0;
  }

  operand(index: number): Value {
    return index === 0
      ? (this as Operands).lhs!
      : index === 1
        ? (this as Operands).rhs!
        : this.moreUses[index - 2].value;
  }

  operandUse(index: number): Use {
    return index === 0 ? this.use0! : index === 1 ? this.use1! : this.moreUses[index - 2];
  }

  setOperand(index: number, value: Value): void {
    if (this.isPure) this.block?.function.debugRecords?.forget(this as unknown as Instruction);
    this.operandUse(index).set(value);
  }

  /** A snapshot of the operands. Hot code counts up to `operandCount` instead. */
  get operands(): Value[] {
    const count = this.operandCount;
    if (count < 2) return count === 0 ? [] : [(this as Operands).lhs!];
    const operands = [(this as Operands).lhs!, (this as Operands).rhs!];
    for (let i = 2; i < count; i++) operands.push(this.moreUses[i - 2].value);
    return operands;
  }

  /** @internal */
  pushOperand(value: Value): void {
    const index = (this as Mutable<InstructionBase>).operandCount++;
    const use = new Use(this as unknown as Instruction, index, value);
    if (index === 0) {
      this.use0 = use;
      (this as Operands).lhs = value;
    } else if (index === 1) {
      this.use1 = use;
      (this as Operands).rhs = value;
    } else if (index === 2) this.moreUses = [use];
    else this.moreUses.push(use);
    if ((this.traits & Trait.Call) !== 0) noteCallee(this as Operands, value);
  }

  /** @internal */
  popOperand(): void {
    const index = --(this as Mutable<InstructionBase>).operandCount;
    this.operandUse(index).unlink();
    if (index >= 2) this.moreUses.pop();
  }

  /** The blocks that a terminator leads to, one for each edge. Empty for other instructions. */
  get successors(): readonly Block[] {
    return (this.traits & Trait.Terminator) !== 0 ? this.blocks : NO_BLOCKS;
  }

  /** Redirects one edge. The phis of the old and new targets are left to the caller. */
  setSuccessor(index: number, target: Block): void {
    const old = this.blocks[index];
    if (old === target) return;
    this.blocks[index] = target;
    if (this.block === null) return;
    old.removeEdgeFrom(this.block);
    target.addEdgeFrom(this.block);
  }

  /** Redirects every edge that leads to `old`. Phis are left to the caller. */
  replaceSuccessor(old: Block, target: Block): void {
    const { successors } = this;
    for (let i = 0; i < successors.length; i++) if (successors[i] === old) this.setSuccessor(i, target);
  }

  /** The attached metadata, apart from the location. */
  get attachments(): readonly Attachment[] {
    return this.attached;
  }

  set attachments(attachments: readonly Attachment[]) {
    if (attachments === this.attached) return;
    this.attached = attachments;
    this.touch();
  }

  getMetadata(name: string): MetadataNode | undefined {
    const { attached } = this;
    return attached === NO_ATTACHMENTS ? undefined : findAttachment(attached, name);
  }

  /** Attaches a node, or with `undefined` removes it. */
  setMetadata(name: string, node: MetadataNode | undefined): void {
    this.attachments = withAttachment(this.attached, name, node);
  }

  /** Whether it stands before `other`, which is in the same block. Amortized constant time. */
  comesBefore(other: Instruction): boolean {
    this.block.ensureOrder();
    return this.order < other.order;
  }

  /** Places it before `position`, taking it from wherever it was. */
  moveBefore(position: Instruction): void {
    if ((position as InstructionBase) === this) return;
    this.block?.function.debugRecords?.noteMove(this as unknown as Instruction, position.block);
    this.detach();
    position.block.insert(this as unknown as Instruction, position);
  }

  /** Places it at the end of `block`, taking it from wherever it was. */
  moveToEnd(block: Block): void {
    this.block?.function.debugRecords?.noteMove(this as unknown as Instruction, block);
    this.detach();
    block.insert(this as unknown as Instruction, null);
  }

  /** @internal */
  detach(): void {
    if (this.block !== null) this.block.remove(this as unknown as Instruction);
  }

  /**
   * Removes it for good. Whatever still uses it must be erased or changed too. Its operands can still be read, and
   * `next` still leads on. Erasing a terminator leaves the phis of its successors to the caller.
   */
  erase(): void {
    const count = this.operandCount;
    this.block?.function.debugRecords?.noteErasure(this as unknown as Instruction);
    this.detach();
    if (count > 0) this.use0!.unlink();
    if (count > 1) this.use1!.unlink();
    for (let i = 2; i < count; i++) this.moreUses[i - 2].unlink();
  }

  /** Replaces every use of it with `value`, and erases it. */
  replaceWith(value: Value): void {
    if ((value as ValueBase) === this) return;
    this.replaceAllUsesWith(value);
    this.erase();
  }

  /** A copy in no block, with the same successors and metadata. `mapOperand` chooses its operands. */
  abstract clone(mapOperand?: (operand: Value, index: number) => Value): this;

  /** Whether `other` does the same to its operands. Flags, alignment and metadata are not compared. */
  abstract isSameOperationAs(other: Instruction): boolean;

  /** Volatile and ordered accesses count as both reading and writing. */
  abstract get mayReadMemory(): boolean;
  abstract get mayWriteMemory(): boolean;
  /** Whether it may unwind out of its block. */
  abstract get mayThrow(): boolean;
  /** Whether it always finishes, by returning or unwinding: false if it may loop for ever or end the program. */
  abstract get willReturn(): boolean;

  /** Whether it must stay even if nothing uses its result. */
  get hasSideEffects(): boolean {
    const { traits } = this;
    if ((traits & Trait.Pure) !== 0) return false;
    if ((traits & Trait.Terminator) !== 0) return true;
    if ((traits & Trait.Memory) === 0) return this.kind === "landingpad";
    return this.mayWriteMemory || ((traits & Trait.Call) !== 0 && (this.mayThrow || !this.willReturn));
  }
}
