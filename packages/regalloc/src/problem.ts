/**
 * The allocator's input: a function in strict SSA form, reduced to what allocation needs. Values, blocks, edges,
 * instructions and operands are numbered from 0 in the order they are added. A register is a number below 32 within
 * its class, and a set of registers is a bit mask.
 *
 * An instruction happens in two steps. Early, it reads its uses and writes its early defs. Late, it reads its late
 * uses, destroys its clobbers and writes its defs.
 */
import { NOWHERE, slotLocation } from "./allocation.ts";
import { type Block, clampFrequency, type Edge } from "./flow.ts";
import { isSingleRegister, lowestRegister, maskOf } from "./register-mask.ts";
import { newUse, newValue, type Tie, type Use, type Value } from "./value.ts";

/** Registers that can hold the same values. Classes do not overlap. */
export interface RegisterClass {
  /**
   * The registers that may be allocated, the most desirable first. Operands name no others. If there are none, every
   * operand of the class is a stack slot, and its edits are of the kind `copy`.
   */
  readonly order: readonly number[];
  /** The registers that cost a save and a restore if the function uses them at all. */
  readonly calleeSaved: number;
  /** The bytes needed to save a whole register. */
  readonly size: number;
  /** Whether one instruction exchanges two registers, so that `swap` edits may be used. */
  readonly canSwap: boolean;
}

/** The mask that allows every register of a class. One bit fixes the register; wider masks must overlap. */
export const ANY_REGISTER = -1;

/** Bits that qualify an operand. */
export const OperandFlag = {
  /** A use that shares no register with a def or a clobber. */
  Late: 1,
  /** A def that shares no register with a use. */
  Early: 2,
  /** The operand may be a stack slot. At most one operand or tied pair of an instruction is given one. */
  OrStack: 4,
} as const;

/** @internal */
export const LATE = 1;
/** @internal */
export const EARLY = 2;
/** @internal */
export const OR_STACK = 4;
/** @internal */
export const DEF = 8;

/** @internal Registers that the instruction at the position `early` destroys. */
export interface Clobber {
  readonly early: number;
  readonly registerClass: number;
  readonly mask: number;
}

/** A function to allocate, once. */
export class Problem {
  /** @internal */ readonly classes: readonly RegisterClass[];
  /** @internal */ readonly sharesSlots: boolean;
  /** @internal By class. */ readonly allocatable: number[] = [];
  /** @internal The mask of the classes that have values. */ classesInUse = 0;
  /** @internal */ readonly values: Value[] = [];
  /** @internal The values that are defined and are no copies, in order. */ readonly definitions: Value[] = [];
  /** @internal */ readonly copies: Value[] = [];
  /** @internal */ readonly homeSizes: number[] = [];
  /** @internal */ readonly blocks: Block[] = [];
  /** @internal By half the position. */ readonly blockAt: Block[] = [];
  /** @internal */ readonly edges: Edge[] = [];
  /** @internal */ readonly operands: Use[] = [];
  /** @internal */ readonly ties: Tie[] = [];
  /** @internal */ readonly clobbers: Clobber[] = [];
  private block: Block = null!;
  /** The early position of the current instruction. */
  private early = 0;

  /**
   * With `sharesSlots` false, no spill slot serves two values that the function does not itself merge, as a function
   * that calls `setjmp` needs.
   */
  constructor(classes: readonly RegisterClass[], sharesSlots = true) {
    this.classes = classes;
    this.sharesSlots = sharesSlots;
    for (let index = 0; index < classes.length; index++) this.allocatable.push(maskOf(classes[index].order));
  }

  /** Adds a virtual register that takes `size` bytes when spilled. If used, it has one definition, which dominates. */
  addValue(registerClass: number, size: number): number {
    const { values } = this;
    const id = values.length;
    values[id] = newValue(id, registerClass, size);
    this.classesInUse |= 1 << registerClass;
    return id;
  }

  /**
   * Says that `value` can be recomputed anywhere from nothing, so it is never stored. Its defining instruction has
   * no other operand or effect, and is to be dropped if its def is not given a register.
   */
  setRematerializable(value: number): void {
    this.values[value].home = NOWHERE;
  }

  /**
   * Says that `value` is always in some memory that never changes, such as an incoming argument or a constant pool,
   * and returns the slot number that stands for that memory. The defining instruction is the load from it, and is to
   * be dropped if its def is not given a register.
   */
  setHome(value: number): number {
    const slot = this.homeSizes.push(this.values[value].size) - 1;
    this.values[value].home = slotLocation(slot);
    return slot;
  }

  /**
   * Starts a block that runs `frequency` times for each run of the function. The first block is the entry and has no
   * predecessor; every block is reachable and has an instruction. Any order is correct; reverse postorder with
   * contiguous loops gives the best code, soonest.
   */
  addBlock(frequency: number): number {
    const { blocks, blockAt } = this;
    const start = 2 * blockAt.length;
    this.block = {
      index: blocks.length,
      frequency: clampFrequency(frequency),
      start,
      end: start + 2,
      firstOperand: this.operands.length,
      parameters: null,
      incoming: null,
      outgoing: null,
      outflow: 0,
      visitor: null,
      liveEnd: 0,
    };
    blockAt.push(this.block);
    return blocks.push(this.block) - 1;
  }

  /** Defines `value` as the next parameter (phi) of the current block. */
  addParameter(value: number): void {
    const { block } = this;
    const parameter = this.values[value];
    this.place(parameter, block.start);
    if (block.parameters === null) block.parameters = [parameter];
    else block.parameters.push(parameter);
    parameter.parameter = block.parameters.length - 1;
  }

  /** Starts an instruction. All the branches that end a block count as one instruction, which may define values. */
  addInstruction(): number {
    const { block, blockAt } = this;
    const half = blockAt.length;
    blockAt[half] = block;
    this.early = 2 * half;
    block.end = 2 * half + 2;
    return half - block.index - 1;
  }

  /** Makes the current instruction read `value` from a register of `mask`. Returns the operand. */
  use(value: number, mask: number = ANY_REGISTER, flags = 0): number {
    const { operands } = this;
    const index = operands.length;
    const stated = this.values[value];
    const allowed = mask === ANY_REGISTER ? 0 : mask & this.allocatable[stated.registerClass];
    const register = allowed !== 0 && isSingleRegister(allowed) ? lowestRegister(allowed) : -1;
    operands[index] = newUse(index, stated, this.block, this.early, mask, flags, register);
    return index;
  }

  /** Makes the current instruction write `value` to a register of `mask`. Returns the operand. */
  define(value: number, mask: number = ANY_REGISTER, flags = 0): number {
    const index = this.use(value, mask, flags | DEF);
    const { stated, early, register } = this.operands[index];
    this.place(stated, (flags & EARLY) !== 0 ? early : early + 1);
    stated.fixedRegister = register;
    return index;
  }

  /**
   * Defines `value` in the location of the operand `use`, whose mask and `OrStack` flag (read-modify-write) hold for
   * both. If `commutesWith` is another use, the two may trade places, constraints included: they have done so when
   * the def's location differs from that of `use`.
   */
  defineTied(value: number, use: number, commutesWith = -1): number {
    const { operands } = this;
    const tied = operands[use];
    const index = this.define(value, tied.mask, tied.flags & OR_STACK);
    const def = operands[index];
    // A tied def starts early, as a copy of its use. With a fixed register the two are simply both fixed.
    if (def.register < 0) def.stated.definedAt = def.early;
    this.ties.push({ def, use: tied, other: commutesWith < 0 ? null : operands[commutesWith], isCommuted: false });
    return index;
  }

  /** Says that the current instruction is cheaper if a def gets the register of a use (`add` for `lea`). */
  preferSame(def: number, use: number): void {
    const { operands } = this;
    operands[def].partner = operands[use].stated;
    operands[use].partner = operands[def].stated;
  }

  /** Makes the current instruction destroy the registers of `mask`. Its own fixed defs may be among them. */
  clobber(registerClass: number, mask: number): void {
    this.clobbers.push({ early: this.early, registerClass, mask });
  }

  /**
   * Adds a whole instruction that copies between values of one class, and returns it. The client emits no code for
   * it: a move, if one is needed, is among the edits. A narrower `target` is the low bytes of `source`; the
   * extra bytes of a wider one are undefined. Only then does the instruction have operands: a use and a tied def.
   */
  addCopy(target: number, source: number): number {
    const instruction = this.addInstruction();
    const copy = this.values[target];
    if (copy.size > this.values[source].size) this.defineTied(target, this.use(source));
    else {
      copy.source = this.values[source];
      this.copies.push(copy);
    }
    return instruction;
  }

  /**
   * Adds an edge from the end of the current block, taken `frequency` times for each run of the function (estimated
   * from the blocks if left out). Critical edges need no splitting beforehand: the client splits those that get edits.
   */
  addEdge(target: number, frequency = -1): number {
    const { edges } = this;
    const index = edges.length;
    edges[index] = {
      index,
      source: this.block,
      targetIndex: target,
      target: null!,
      nextIncoming: null,
      nextOutgoing: null,
      isCritical: false,
      frequency,
      exit: -1,
      arguments: null,
    };
    return index;
  }

  /**
   * Adds an edge that cannot hold code and keeps no register, leaving from the current instruction, which need not
   * end its block. Values cross it in memory. The first instruction of `target` has no uses, and its fixed defs may
   * stand for registers that are set on arrival. Two such edges from one instruction to one target pass the same values.
   */
  addAbnormalEdge(target: number): number {
    const edge = this.addEdge(target);
    this.edges[edge].exit = this.early;
    return edge;
  }

  /** Passes `value` along the latest edge, to the next parameter of its target. */
  addArgument(value: number): void {
    const edge = this.edges[this.edges.length - 1];
    const argument = newUse(-1, this.values[value], this.block, this.early, ANY_REGISTER, 0, -1);
    if (edge.arguments === null) edge.arguments = [argument];
    else edge.arguments.push(argument);
  }

  private place(value: Value, position: number): void {
    if (value.block !== null) throw new Error(`register allocation: value ${value.id} is defined twice`);
    value.block = this.block;
    value.definedAt = position;
    this.definitions.push(value);
  }
}
