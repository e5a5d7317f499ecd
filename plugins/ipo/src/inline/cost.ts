// What inlining one call would add to its caller, in fifths of an instruction.
//
// The callee is walked in reverse postorder with the call's constant arguments in hand. Whatever they fold costs
// nothing, nor do the blocks that they rule out, nor accesses to a stack slot of the caller that could then be split.
// The walk stops as soon as the cost passes the limit, so a large callee is refused in constant time.
import { simplifyInstruction, ValueFacts } from "@ordo/analysis";
import {
  type Block,
  type Call,
  constants,
  type GepInstruction,
  type Instruction,
  type IrFunction,
  type PhiInstruction,
  reversePostorder,
  stripConstantOffsets,
  type Value,
} from "@ordo/core";
import { chosenSuccessor } from "@ordo/transform";

const INSTRUCTION_COST = 5;
const CALL_PENALTY = 25;
const FREE_INTRINSICS = new Set([
  "lifetime.start",
  "lifetime.end",
  "assume",
  "expect",
  "objectsize",
  "experimental.noalias.scope.decl",
  "invariant.start",
]);

/** What the walk found. */
export interface Estimate {
  /** Infinite if the callee should never be inlined. It is only a lower bound once it passes the limit. */
  readonly cost: number;
  /** Whether no branch remains. */
  readonly isStraightLine: boolean;
  /** The share of the instructions that work on vectors. */
  readonly vectorShare: number;
  readonly stackBytes: number;
}

/** The cost of making a call, which inlining it saves. */
export function costOfCall(call: Call): number {
  return INSTRUCTION_COST * (call.argumentCount + 1) + CALL_PENALTY;
}

/** The accesses through one of the caller's slots, which are free only while its address does not escape. */
interface SlotSavings {
  saved: number;
  hasEscaped: boolean;
}

class CostWalk implements Estimate {
  cost = 0;
  isStraightLine = true;
  vectorShare = 0;
  stackBytes = 0;
  private readonly facts: ValueFacts;
  private readonly known = new Map<Value, Value>();
  private readonly slots = new Map<Value, SlotSavings>();
  /** For each block that has been walked, the one successor that it takes, or `null` if it may take any. */
  private readonly exits = new Map<Block, Block | null>();
  private readonly reached = new Set<Block>();

  constructor(
    private readonly callee: IrFunction,
    call: Call,
  ) {
    this.facts = new ValueFacts(callee);
    for (const argument of callee.arguments) {
      const actual = call.operand(argument.index);
      if (argument.attributes.has("byval")) continue;
      if (actual.isConstant()) this.known.set(argument, actual);
      else if (pointsIntoSlot(actual, callee)) this.slots.set(argument, { saved: 0, hasEscaped: false });
    }
  }

  run(limit: number): this {
    let count = 0;
    let vectors = 0;
    this.reached.add(this.callee.entry);
    for (const block of this.callee.analysis(reversePostorder)) {
      if (!this.reached.has(block)) continue;
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        if (!this.folds(instruction) && !this.accessesSlot(instruction)) this.cost += this.costOf(instruction);
        if (this.cost > limit) return this;
        count++;
        if (instruction.type.kind === "vector") vectors++;
      }
      this.leave(block);
    }
    this.vectorShare = vectors / count;
    return this;
  }

  private leave(block: Block): void {
    const { terminator } = block;
    const chosen = this.chosenBy(terminator);
    this.exits.set(block, chosen ?? null);
    if (chosen !== undefined) this.reached.add(chosen);
    else for (const successor of terminator.successors) this.reached.add(successor);
    if (chosen === undefined && terminator.successors.length > 1) this.isStraightLine = false;
  }

  private chosenBy(instruction: Instruction): Block | undefined {
    const condition =
      instruction.kind === "condbr" || instruction.kind === "switch"
        ? this.known.get(instruction.condition)
        : undefined;
    return condition && instruction.isTerminator() ? chosenSuccessor(instruction, condition) : undefined;
  }

  private constantOfPhi(phi: PhiInstruction): Value | undefined {
    let common: Value | undefined;
    for (let i = 0; i < phi.operandCount; i++) {
      const exit = this.exits.get(phi.incomingBlocks[i]);
      // A block that has not been walked is dead, unless it closes a loop; an estimate may take it for dead.
      if (exit === undefined && !phi.operand(i).isInstruction()) continue;
      if (exit !== undefined && exit !== null && exit !== phi.block) continue;
      const value = this.known.get(phi.operand(i)) ?? phi.operand(i);
      if (!value.isConstant() || (common !== undefined && common !== value)) return undefined;
      common = value;
    }
    return common;
  }

  private simplified(instruction: Instruction): Value | undefined {
    if (instruction.kind === "phi") return this.known.size > 0 ? this.constantOfPhi(instruction) : undefined;
    if (instruction.kind === "icmp" && instruction.rhs.kind === "null" && this.slots.has(instruction.lhs)) {
      return constants.bool(instruction.predicate !== "eq");
    }
    let operands: Value[] | undefined;
    for (let i = 0; i < instruction.operandCount && this.known.size > 0; i++) {
      const constant = this.known.get(instruction.operand(i));
      if (constant === undefined) continue;
      operands ??= instruction.operands;
      operands[i] = constant;
    }
    const simpler = operands && simplifyInstruction(instruction, this.facts, operands);
    return (
      simpler ?? (instruction.kind === "call" && instruction.intrinsic === "is.constant" ? constants.false : undefined)
    );
  }

  private folds(instruction: Instruction): boolean {
    const simpler = this.simplified(instruction);
    if (simpler?.isConstant()) this.known.set(instruction, simpler);
    return simpler !== undefined || this.chosenBy(instruction) !== undefined;
  }

  private accessesSlot(instruction: Instruction): boolean {
    let isFree = false;
    for (let i = 0; i < instruction.operandCount && this.slots.size > 0; i++) {
      const slot = this.slots.get(instruction.operand(i));
      if (slot === undefined || slot.hasEscaped) continue;
      if (instruction.kind === "load" || (instruction.kind === "store" && i === 1)) {
        slot.saved += INSTRUCTION_COST;
        isFree = true;
      } else if (instruction.kind === "getelementptr" && this.variableIndices(instruction) === 0) {
        this.slots.set(instruction, slot);
      } else if (instruction.kind !== "call" || instruction.intrinsic === "") {
        slot.hasEscaped = true;
        this.cost += slot.saved;
      }
    }
    return isFree;
  }

  private variableIndices(gep: GepInstruction): number {
    let count = 0;
    for (let i = 1; i < gep.operandCount; i++)
      if (!gep.operand(i).isConstant() && !this.known.has(gep.operand(i))) count++;
    return count;
  }

  private costOf(instruction: Instruction): number {
    switch (instruction.kind) {
      case "phi":
      case "br":
      case "ret":
      case "unreachable":
      case "bitcast":
      case "ptrtoint":
      case "inttoptr":
      case "trunc":
      case "freeze":
      case "extractvalue":
      case "insertvalue":
        return 0;
      case "zext":
      case "sext":
        return instruction.source.kind === "load" || instruction.source.type.bits === 32 ? 0 : INSTRUCTION_COST;
      case "getelementptr": {
        const indices = this.variableIndices(instruction);
        const fitsAddress =
          indices === 1 && instruction.operandCount === 2 && this.facts.layout.sizeOf(instruction.sourceType) <= 8;
        return indices === 0 || fitsAddress ? 0 : INSTRUCTION_COST;
      }
      case "alloca":
        if (!instruction.isStatic) return Infinity;
        this.stackBytes += this.facts.layout.sizeOf(instruction.allocatedType);
        return 0;
      case "switch":
        return INSTRUCTION_COST * Math.min(2 * instruction.cases.length, instruction.cases.length + 4);
      case "call":
      case "invoke":
        if (instruction.intrinsic !== "") return FREE_INTRINSICS.has(instruction.intrinsic) ? 0 : INSTRUCTION_COST;
        if (instruction.callee === this.callee) return Infinity;
        // A call through a pointer that becomes known may be inlined in its turn.
        return this.known.has(instruction.callee) ? -costOfCall(instruction) : costOfCall(instruction);
      default:
        return INSTRUCTION_COST;
    }
  }
}

function pointsIntoSlot(value: Value, fn: IrFunction): boolean {
  return (
    value.kind === "alloca" ||
    (value.kind === "getelementptr" && stripConstantOffsets(value, fn.module.dataLayout).base.kind === "alloca")
  );
}

/** Estimates for calls whose arguments tell nothing, which are the same at every such call. */
const plainEstimates = new WeakMap<
  IrFunction,
  { readonly version: number; readonly limit: number; readonly estimate: Estimate }
>();

/** Estimates what the body of a call's callee would cost in its place, giving up past `limit`. */
export function estimateCost(call: Call, callee: IrFunction, limit: number): Estimate {
  for (let i = 0; i < callee.arguments.length; i++) {
    if (call.operand(i).isConstant() || pointsIntoSlot(call.operand(i), callee))
      return new CostWalk(callee, call).run(limit);
  }
  const cached = plainEstimates.get(callee);
  if (cached?.version === callee.version && (cached.limit >= limit || cached.estimate.cost <= cached.limit))
    return cached.estimate;
  const { cost, isStraightLine, vectorShare, stackBytes } = new CostWalk(callee, call).run(limit);
  const estimate = { cost, isStraightLine, vectorShare, stackBytes };
  plainEstimates.set(callee, { version: callee.version, limit, estimate });
  return estimate;
}
