// What inlining one call would add to its caller, in fifths of an instruction.
//
// The callee is walked in reverse postorder with the call's constant arguments in hand. Whatever they fold costs
// nothing, nor do the blocks that they rule out, nor accesses to a stack slot of the caller that could then be split.
// The walk stops as soon as the cost passes the limit, so a large callee is refused in constant time.
import { simplifyInstruction, ValueFacts } from "@ordo/analysis";
import {
  type Analysis,
  type Block,
  type Call,
  constants,
  defineAnalysis,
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

/** The cost of making a call, which inlining it saves. */
export function costOfCall(call: Call): number {
  return INSTRUCTION_COST * (call.argumentCount + 1) + CALL_PENALTY;
}

/** The accesses through one of the caller's slots, which are free only while its address does not escape. */
interface SlotSavings {
  saved: number;
  hasEscaped: boolean;
}

class CostWalk {
  /** Infinite if the callee should never be inlined. */
  cost = 0;
  isStraightLine = true;
  count = 0;
  vectors = 0;
  private readonly facts: ValueFacts;
  private readonly known = new Map<Value, Value>();
  private readonly slots = new Map<Value, SlotSavings>();
  /** For each block that has been walked, the one successor that it takes, or `null` if it may take any. */
  private readonly exits = new Map<Block, Block | null>();
  private readonly reached = new Set<Block>();

  constructor(private readonly callee: IrFunction) {
    this.facts = new ValueFacts(callee);
  }

  /** Takes an argument to be a constant, or an address in a slot of the caller. */
  pass(argument: Value, actual: Value): void {
    if (actual.isConstant()) this.known.set(argument, actual);
    else this.slots.set(argument, { saved: 0, hasEscaped: false });
  }

  run(limit: number, straightLimit: number): this {
    const order = this.callee.analysis(reversePostorder);
    this.reached.add(order[0]);
    for (let i = 0; i < order.length; i++) {
      if (!this.reached.has(order[i])) continue;
      for (let instruction = order[i].first; instruction !== null; instruction = instruction.next) {
        if (!this.folds(instruction) && !this.accessesSlot(instruction)) this.cost += this.costOf(instruction);
        if (this.cost > (this.isStraightLine ? straightLimit : limit)) return this;
        this.count++;
        if (instruction.type.kind === "vector") this.vectors++;
      }
      this.leave(order[i]);
    }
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
      const constant = instruction.operand(i).isConstant() ? undefined : this.known.get(instruction.operand(i));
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
        return instruction.isStatic ? 0 : Infinity;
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

/** What a body is like whatever its arguments are. */
export interface BodyShape {
  /** Its cost when nothing folds, which no call exceeds. It is only a lower bound above {@link MAX_MEASURED_COST}. */
  readonly cost: number;
  readonly isStraightLine: boolean;
  /** The share of the instructions that work on vectors. */
  readonly vectorShare: number;
}

const MAX_MEASURED_COST = 2000;

/** Measures a body once for all its calls. */
export const bodyShape: Analysis<BodyShape> = defineAnalysis({
  name: "inlining-shape",
  dependsOn: "instructions",
  compute(fn) {
    const { cost, isStraightLine, count, vectors } = new CostWalk(fn).run(MAX_MEASURED_COST, MAX_MEASURED_COST);
    return { cost, isStraightLine, vectorShare: vectors / Math.max(count, 1) };
  },
});

/** Whether the callee's body would cost at most `limit` in place of the call, or `straightLimit` with no branch left. */
export function costsAtMost(call: Call, callee: IrFunction, limit: number, straightLimit: number): boolean {
  const shape = callee.analysis(bodyShape);
  if (shape.cost <= Math.min(shape.isStraightLine ? straightLimit : limit, MAX_MEASURED_COST)) return true;
  let walk: CostWalk | undefined;
  for (const argument of callee.arguments) {
    const actual = call.operand(argument.index);
    if (!(actual.isConstant() || pointsIntoSlot(actual, callee)) || argument.attributes.has("byval")) continue;
    walk ??= new CostWalk(callee);
    walk.pass(argument, actual);
  }
  if (walk === undefined && limit > MAX_MEASURED_COST) walk = new CostWalk(callee);
  return walk !== undefined && walk.run(limit, straightLimit).cost <= (walk.isStraightLine ? straightLimit : limit);
}
