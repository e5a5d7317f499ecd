// What a loop would come to if it were unrolled fully. Its iterations are run on what is constant in them: folded
// instructions and the blocks that they cut off cost nothing. The run stops once it is bound to pass its budget.
import { type Loop, objectSize, underlyingObject } from "@ordo/analysis";
import { type Block, type Constant, foldInstruction, type Instruction, type Value } from "@ordo/core";
import { chosenSuccessor } from "@ordo/transform";
import { instructionSize } from "../size.ts";

/** An address that is an invariant pointer plus a constant. */
const FIXED = "fixed";
type Known = Constant | typeof FIXED;

/** By what factor the first iterations must overshoot the budget for the rest not to be run. */
const HOPELESS = 2;
/** A larger stack object would not fit in registers. */
const MAX_FREED_BYTES = 128;

/** The outcome of running a loop symbolically. */
export interface Estimate {
  readonly iterations: number;
  /** The size of all of them, folded. */
  readonly size: number;
  /** What the loop executes for them as it stands. */
  readonly rolledCost: number;
  /** Whether indices into a small stack object become constants, after which it may be split into registers. */
  readonly freesStackObject: boolean;
}

class Simulation {
  size = 0;
  rolledCost = 0;
  freesStackObject = false;
  /** Whether a branch out of the loop was decided in the latest iteration. */
  hasDecidedExit = false;
  private readonly loop: Loop;
  /** By the id of the value. */
  private readonly known = new Map<number, Known>();
  /** The blocks that the iteration reaches, each with the one block that it is reached from, if there is just one. */
  private readonly reached = new Map<Block, Block | undefined>();

  constructor(loop: Loop) {
    this.loop = loop;
  }

  private lookUp(value: Value): Known | undefined {
    // What undef stands for here need not be what it stands for in the copies.
    if (value.isConstant()) return value.kind === "undef" || value.kind === "poison" ? undefined : value;
    return value.type.kind === "pointer" && this.loop.isInvariant(value) ? FIXED : this.known.get(value.id);
  }

  /** Runs one iteration, entered from `source`. Returns whether it may take the back edge. */
  iterate(source: Block): boolean {
    const { loop, known, reached } = this;
    const { header } = loop;
    const entering = [...header.phis].map((phi) => [phi, this.lookUp(phi.incomingFor(source))] as const);
    known.clear();
    reached.clear();
    for (const [phi, value] of entering) if (value !== undefined) known.set(phi.id, value);
    this.hasDecidedExit = false;
    for (const block of loop.blocks) {
      if (block !== header && !reached.has(block)) continue;
      for (
        let instruction = block === header ? block.firstNonPhi : block.first!;
        instruction.next !== null;
        instruction = instruction.next
      ) {
        const value = this.evaluate(instruction);
        const size = instructionSize(instruction);
        this.rolledCost += size;
        if (value === undefined) this.size += size;
        else known.set(instruction.id, value);
      }
      this.branch(block);
    }
    return reached.has(header);
  }

  private branch(block: Block): void {
    const { terminator } = block;
    const condition = terminator.operandCount > 0 ? this.lookUp(terminator.operand(0)) : undefined;
    const chosen = condition === undefined || condition === FIXED ? undefined : chosenSuccessor(terminator, condition);
    this.rolledCost += instructionSize(terminator);
    if (chosen === undefined) this.size += instructionSize(terminator);
    else this.hasDecidedExit ||= this.loop.isExiting(block);
    for (const successor of chosen === undefined ? terminator.successors : [chosen]) {
      this.reached.set(successor, this.reached.has(successor) || this.loop.children.length > 0 ? undefined : block);
    }
  }

  private evaluate(instruction: Instruction): Known | undefined {
    if (instruction.kind === "phi") {
      const source = this.reached.get(instruction.block);
      return source && this.lookUp(instruction.incomingFor(source));
    }
    if (instruction.operandCount === 0 || this.lookUp(instruction.operand(0)) === undefined) return undefined;
    if (instruction.hasSideEffects) return undefined;
    const operands: Constant[] = [];
    for (let i = 0; i < instruction.operandCount; i++) {
      const operand = this.lookUp(instruction.operand(i));
      if (operand === undefined || (operand === FIXED && instruction.kind !== "getelementptr")) return undefined;
      if (operand !== FIXED) operands.push(operand);
    }
    if (operands.length === instruction.operandCount)
      return foldInstruction(instruction, operands, instruction.function.module.dataLayout);
    const object = underlyingObject(instruction);
    this.freesStackObject ||=
      object.kind === "alloca" && objectSize(object, instruction.function.module.dataLayout) <= MAX_FREED_BYTES;
    return FIXED;
  }
}

/**
 * Runs the loop until it is sure to end. If it `isBounded`, that is after `maxIterations` at the latest; otherwise
 * constants must decide an exit in each iteration. Gives up when the folded size passes `maxSize`.
 */
export function estimateUnrolling(
  loop: Loop,
  maxIterations: number,
  isBounded: boolean,
  maxSize: number,
): Estimate | undefined {
  const simulation = new Simulation(loop);
  for (let iterations = 1; iterations <= maxIterations; iterations++) {
    const before = simulation.size;
    const goesOn = simulation.iterate(iterations === 1 ? loop.preheader! : loop.latch!);
    const { size, rolledCost, freesStackObject, hasDecidedExit } = simulation;
    if (size > maxSize || !(isBounded || hasDecidedExit)) break;
    // In a single block, what folds in the second iteration folds in the later ones.
    if (isBounded && iterations === 2 && maxIterations > 2 && loop.blockCount === 1 && goesOn) {
      const total = size + (size - before) * (maxIterations - 2);
      const rolled = (rolledCost / 2) * maxIterations;
      return total > maxSize
        ? undefined
        : { iterations: maxIterations, size: total, rolledCost: rolled, freesStackObject };
    }
    if (isBounded && goesOn && iterations >= 2 && (size / iterations) * maxIterations > HOPELESS * maxSize) break;
    if (!goesOn || (isBounded && iterations === maxIterations))
      return { iterations, size, rolledCost, freesStackObject };
  }
  return undefined;
}
