/**
 * The allocator's input: a function in strict SSA form, reduced to what allocation needs. Values, blocks, edges,
 * instructions and operands are numbered from 0 in the order they are added. A register is a number below 32 within
 * its class, and a set of registers is a bit mask.
 *
 * An instruction happens in two steps. Early, it reads its uses and writes its early defs. Late, it reads its late
 * uses, destroys its clobbers and writes its defs.
 */
import { IntList } from "./int-list.ts";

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
/** @internal The use that a def is tied to. */
export const TIED_USE = 16;

/** @internal What `Problem.valueHome` holds in place of a slot. */
export const NO_HOME = -1;
/** @internal */
export const REMATERIALIZED = -2;

/** A function to allocate. Keep one and `reset` it for each function: its storage is reused. */
export class Problem {
  /** @internal */ classes: readonly RegisterClass[] = [];
  /** @internal */ sharesSlots = true;
  /** @internal */ readonly valueClass = new IntList();
  /** @internal */ readonly valueSize = new IntList();
  /** @internal */ readonly valueHome = new IntList();
  /** @internal */ readonly valueHint = new IntList();
  /** @internal The value that this one is a copy of, or itself. */ readonly valueSource = new IntList();
  /** @internal */ readonly homeSize = new IntList();
  /** @internal Triples of two values and a block. */ readonly affinities = new IntList();

  // Each `first…` list ends with a sentinel, so item `i` owns `first[i]` up to `first[i + 1]`.
  /** @internal */ readonly blockFrequency: number[] = [];
  /** @internal */ readonly firstInstruction = new IntList();
  /** @internal */ readonly firstParameter = new IntList();
  /** @internal */ readonly firstEdge = new IntList();
  /** @internal */ readonly parameters = new IntList();
  /** @internal */ readonly edgeSource = new IntList();
  /** @internal */ readonly edgeTarget = new IntList();
  /** @internal */ readonly edgeFrequency: number[] = [];
  /** @internal The instruction that an abnormal edge leaves from, or -1. */ readonly edgeExit = new IntList();
  /** @internal */ readonly edgeFirstArgument = new IntList();
  /** @internal */ readonly edgeArguments = new IntList();
  /** @internal */ readonly firstOperand = new IntList();
  /** @internal */ readonly instructionBlock = new IntList();
  /** @internal Triples of instruction, class and mask. */ readonly clobbers = new IntList();
  /** @internal */ readonly operandValue = new IntList();
  /** @internal */ readonly operandMask = new IntList();
  /** @internal */ readonly operandFlags = new IntList();
  /** @internal The other half of a tied pair, or -1. */ readonly operandTie = new IntList();
  /** @internal Pairs of a tied use and the use that it commutes with. */ readonly commutable = new IntList();

  private readonly lists: IntList[] = Object.values(this).filter((field) => field instanceof IntList);

  /**
   * Starts a new function. With `sharesSlots` false, no spill slot serves two values that the function does not
   * itself merge, as a function that calls `setjmp` needs.
   */
  reset(classes: readonly RegisterClass[], sharesSlots = true): void {
    this.classes = classes;
    this.sharesSlots = sharesSlots;
    for (const list of this.lists) list.clear();
    this.blockFrequency.length = 0;
    this.edgeFrequency.length = 0;
    this.firstInstruction.push(0);
    this.firstParameter.push(0);
    this.firstEdge.push(0);
    this.firstOperand.push(0);
  }

  /** Adds a virtual register that takes `size` bytes when spilled. If used, it has one definition, which dominates. */
  addValue(registerClass: number, size: number): number {
    this.valueClass.push(registerClass);
    this.valueSize.push(size);
    this.valueHome.push(NO_HOME);
    this.valueHint.push(-1);
    return this.valueSource.push(this.valueSource.length);
  }

  /**
   * Says that `value` can be recomputed anywhere from nothing, so it is never stored. Its defining instruction has
   * no other operand or effect, and is to be dropped if its def is not given a register.
   */
  setRematerializable(value: number): void {
    this.valueHome.data[value] = REMATERIALIZED;
  }

  /**
   * Says that `value` is always in some memory that never changes, such as an incoming argument or a constant pool,
   * and returns the slot number that stands for that memory. The defining instruction is the load from it, and is to
   * be dropped if its def is not given a register.
   */
  setHome(value: number): number {
    this.valueHome.data[value] = this.homeSize.push(this.valueSize.data[value]);
    return this.valueHome.data[value];
  }

  /** Suggests a register for `value`. Fixed operands are hints already. */
  hint(value: number, register: number): void {
    this.valueHint.data[value] = register;
  }

  /** Says that the current block is cheaper if two values of one class get the same register (`add` for `lea`). */
  preferSame(first: number, second: number): void {
    this.affinities.push(first);
    this.affinities.push(second);
    this.affinities.push(this.blockFrequency.length - 1);
  }

  /**
   * Starts a block that runs `frequency` times for each run of the function. The first block is the entry and has no
   * predecessor; every block is reachable and has an instruction. Any order is correct; reverse postorder with
   * contiguous loops is the fastest.
   */
  addBlock(frequency: number): number {
    this.firstInstruction.push(this.instructionBlock.length);
    this.firstParameter.push(this.parameters.length);
    this.firstEdge.push(this.edgeTarget.length);
    return this.blockFrequency.push(frequency) - 1;
  }

  /** Defines `value` as the next parameter (phi) of the current block. */
  addParameter(value: number): void {
    this.parameters.push(value);
    this.firstParameter.data[this.blockFrequency.length]++;
  }

  /** Starts an instruction. All the branches that end a block count as one instruction, which may define values. */
  addInstruction(): number {
    this.firstOperand.push(this.operandValue.length);
    this.firstInstruction.data[this.blockFrequency.length]++;
    return this.instructionBlock.push(this.blockFrequency.length - 1);
  }

  /** Makes the current instruction read `value` from a register of `mask`. Returns the operand. */
  use(value: number, mask: number = ANY_REGISTER, flags = 0): number {
    this.firstOperand.data[this.instructionBlock.length]++;
    this.operandMask.push(mask);
    this.operandFlags.push(flags);
    this.operandTie.push(-1);
    return this.operandValue.push(value);
  }

  /** Makes the current instruction write `value` to a register of `mask`. Returns the operand. */
  define(value: number, mask: number = ANY_REGISTER, flags = 0): number {
    return this.use(value, mask, flags | DEF);
  }

  /**
   * Defines `value` in the location of the operand `use`, whose mask and `OrStack` flag (read-modify-write) hold for
   * both. If `commutesWith` is another use, the two may trade places, constraints included: they have done so when
   * the def's location differs from that of `use`.
   */
  defineTied(value: number, use: number, commutesWith = -1): number {
    const def = this.define(value, this.operandMask.data[use], this.operandFlags.data[use] & OR_STACK);
    this.operandFlags.data[use] |= TIED_USE;
    this.operandTie.data[def] = use;
    this.operandTie.data[use] = def;
    if (commutesWith >= 0) {
      this.commutable.push(use);
      this.commutable.push(commutesWith);
    }
    return def;
  }

  /** Gives the current instruction a register that none of its other operands has. Returns the operand. */
  temporary(registerClass: number, mask: number = ANY_REGISTER): number {
    return this.define(this.addValue(registerClass, this.classes[registerClass].size), mask, EARLY);
  }

  /** Makes the current instruction destroy the registers of `mask`. Its own fixed defs may be among them. */
  clobber(registerClass: number, mask: number): void {
    this.clobbers.push(this.instructionBlock.length - 1);
    this.clobbers.push(registerClass);
    this.clobbers.push(mask);
  }

  /**
   * Adds a whole instruction that copies between values of one class, and returns it. The client emits no code for
   * it: a move, if one is needed, is among the edits. A narrower `target` is the low bytes of `source`; the
   * extra bytes of a wider one are undefined.
   */
  addCopy(target: number, source: number): number {
    const instruction = this.addInstruction();
    if (this.valueSize.data[target] <= this.valueSize.data[source]) this.valueSource.data[target] = source;
    else this.defineTied(target, this.use(source));
    return instruction;
  }

  /**
   * Adds an edge from the end of the current block, taken `frequency` times for each run of the function (estimated
   * from the blocks if left out). Critical edges need no splitting beforehand: the client splits those that get edits.
   */
  addEdge(target: number, frequency = -1): number {
    this.firstEdge.data[this.blockFrequency.length]++;
    this.edgeSource.push(this.blockFrequency.length - 1);
    this.edgeFrequency.push(frequency);
    this.edgeExit.push(-1);
    this.edgeFirstArgument.push(this.edgeArguments.length);
    return this.edgeTarget.push(target);
  }

  /**
   * Adds an edge that cannot hold code and keeps no register, leaving from the current instruction, which need not
   * end its block. Values cross it in memory. The first instruction of `target` has no uses, and its fixed defs may
   * stand for registers that are set on arrival. Two such edges from one instruction to one target pass the same values.
   */
  addAbnormalEdge(target: number): number {
    const edge = this.addEdge(target);
    this.edgeExit.data[edge] = this.instructionBlock.length - 1;
    return edge;
  }

  /** Passes `value` along the latest edge, to the next parameter of its target. */
  addArgument(value: number): void {
    this.edgeArguments.push(value);
  }
}
