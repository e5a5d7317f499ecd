// What inlining one call would add to its caller, in fifths of an instruction.
//
// The callee is walked in reverse postorder with the call's constant arguments in hand. Whatever they fold costs
// nothing, nor do the blocks that they rule out, nor accesses to a stack slot of the caller that could then be split.
// The walk stops as soon as the cost passes the limit, so a large callee is refused in constant time. Most calls need
// no walk: the body is cheap enough as it is, or an earlier call has passed it the same constants.
import { isFreeConversion, simplifyInstruction, ValueFacts } from "@ordo/analysis";
import {
  type Analysis,
  type Block,
  type Call,
  type Constant,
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
class SlotSavings {
  saved = 0;
  hasEscaped = false;
}

/** What a call passes that can lower the cost: a constant, or an address in a slot of the caller. */
type Passed = Constant | "slot" | undefined;

/** How a walk has left a block: by the one successor that it takes, by any, or not yet. */
type Exit = Block | "any" | "reached" | undefined;

class CostWalk {
  /** Infinite if the callee should never be inlined. */
  cost = 0;
  isStraightLine = true;
  count = 0;
  vectors = 0;
  private readonly facts: ValueFacts;
  /** By id, the constant that a value is, or the slot that it points into. */
  private readonly known: (Constant | SlotSavings | undefined)[];
  private readonly exits: Exit[];
  /** The ids that have entries, so that a short walk of a large function is also short to undo. */
  private readonly knownIds: number[] = [];
  private readonly reachedIds: number[] = [];

  constructor(private readonly callee: IrFunction) {
    this.facts = new ValueFacts(callee);
    this.known = new Array(callee.valueIdLimit).fill(undefined);
    this.exits = new Array(callee.blockIdLimit).fill(undefined);
  }

  run(passed: readonly Passed[], limit: number, straightLimit: number): this {
    const { callee, exits, known, knownIds, reachedIds } = this;
    while (knownIds.length > 0) known[knownIds.pop()!] = undefined;
    while (reachedIds.length > 0) exits[reachedIds.pop()!] = undefined;
    this.cost = this.count = this.vectors = 0;
    this.isStraightLine = true;
    for (let i = 0; i < passed.length; i++) {
      const actual = passed[i];
      if (actual !== undefined) this.learn(callee.arguments[i], actual === "slot" ? new SlotSavings() : actual);
    }
    const order = callee.analysis(reversePostorder);
    this.reach(order[0]);
    for (let i = 0; i < order.length; i++) {
      const block = order[i];
      if (exits[block.id] === undefined) continue;
      const most = this.isStraightLine ? straightLimit : limit;
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        const isFree = this.mayBeFree(instruction) && (this.folds(instruction) || this.accessesSlot(instruction));
        if (!isFree) this.cost += this.costOf(instruction);
        if (this.cost > most) return this;
        this.count++;
        if (instruction.type.kind === "vector") this.vectors++;
      }
      this.leave(block);
    }
    return this;
  }

  private learn({ id }: Value, fact: Constant | SlotSavings): void {
    this.known[id] = fact;
    this.knownIds.push(id);
  }

  /** The constant that a value is only because of the arguments. */
  private constantOf({ id }: Value): Constant | undefined {
    const fact = id < 0 ? undefined : this.known[id];
    return fact instanceof SlotSavings ? undefined : fact;
  }

  private slotOf({ id }: Value): SlotSavings | undefined {
    const fact = id < 0 ? undefined : this.known[id];
    return fact instanceof SlotSavings ? fact : undefined;
  }

  private mayBeFree(instruction: Instruction): boolean {
    const { kind, operandCount } = instruction;
    if (kind === "call" && instruction.intrinsic === "is.constant") return true;
    if (this.knownIds.length === 0) return false;
    for (let i = 0; i < operandCount; i++) {
      const { id } = instruction.operand(i);
      if (id >= 0 && this.known[id] !== undefined) return true;
    }
    return kind === "phi";
  }

  private reach({ id }: Block): void {
    if (this.exits[id] !== undefined) return;
    this.exits[id] = "reached";
    this.reachedIds.push(id);
  }

  private leave({ id, terminator, successors }: Block): void {
    const chosen = this.chosenBy(terminator);
    this.exits[id] = chosen ?? "any";
    if (chosen !== undefined) this.reach(chosen);
    else {
      for (let i = 0; i < successors.length; i++) this.reach(successors[i]);
      if (successors.length > 1) this.isStraightLine = false;
    }
  }

  private chosenBy(instruction: Instruction): Block | undefined {
    if (instruction.kind !== "condbr" && instruction.kind !== "switch") return undefined;
    const condition = this.constantOf(instruction.condition);
    return condition && chosenSuccessor(instruction, condition);
  }

  private constantOfPhi(phi: PhiInstruction): Value | undefined {
    let common: Value | undefined;
    for (let i = 0; i < phi.operandCount; i++) {
      const exit = this.exits[phi.incomingBlocks[i].id];
      const incoming = phi.operand(i);
      // A block that has not been walked is dead, unless it closes a loop; an estimate may take it for dead.
      if (exit === undefined || exit === "reached" ? !incoming.isInstruction() : exit !== "any" && exit !== phi.block)
        continue;
      const value = this.constantOf(incoming) ?? incoming;
      if (!value.isConstant() || (common !== undefined && common !== value)) return undefined;
      common = value;
    }
    return common;
  }

  private simplified(instruction: Instruction): Value | undefined {
    if (instruction.kind === "phi") return this.constantOfPhi(instruction);
    if (instruction.kind === "icmp" && instruction.rhs.kind === "null" && this.slotOf(instruction.lhs) !== undefined) {
      return constants.bool(instruction.predicate !== "eq");
    }
    let operands: Value[] | undefined;
    for (let i = 0; i < instruction.operandCount; i++) {
      const constant = this.constantOf(instruction.operand(i));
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
    if (simpler?.isConstant()) this.learn(instruction, simpler);
    return simpler !== undefined || this.chosenBy(instruction) !== undefined;
  }

  private accessesSlot(instruction: Instruction): boolean {
    let isFree = false;
    for (let i = 0; i < instruction.operandCount; i++) {
      const slot = this.slotOf(instruction.operand(i));
      if (slot === undefined || slot.hasEscaped) continue;
      if (instruction.kind === "load" || (instruction.kind === "store" && i === 1)) {
        slot.saved += INSTRUCTION_COST;
        isFree = true;
      } else if (instruction.kind === "getelementptr" && this.variableIndices(instruction) === 0) {
        this.learn(instruction, slot);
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
      if (!gep.operand(i).isConstant() && this.constantOf(gep.operand(i)) === undefined) count++;
    return count;
  }

  private costOf(instruction: Instruction): number {
    switch (instruction.kind) {
      case "phi":
      case "br":
      case "ret":
      case "unreachable":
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
        return this.constantOf(instruction.callee) !== undefined ? -costOfCall(instruction) : costOfCall(instruction);
      default:
        return isFreeConversion(instruction) ? 0 : INSTRUCTION_COST;
    }
  }
}

/** The answer for one call, which holds for any other that passes the same. */
interface Verdict {
  readonly passed: readonly Passed[];
  readonly limit: number;
  readonly straightLimit: number;
  readonly isCheap: boolean;
}

const MAX_MEASURED_COST = 2000;
const MAX_VERDICTS = 16;

function passedAs(actual: Value, callee: IrFunction): Passed {
  if (actual.isConstant()) return actual;
  const base = actual.kind === "getelementptr" ? stripConstantOffsets(actual, callee.module.dataLayout).base : actual;
  return base.kind === "alloca" ? "slot" : undefined;
}

/** What one function costs at its calls. */
export class CallCosts {
  /** Its cost when nothing folds, which no call exceeds. It is only a lower bound above {@link MAX_MEASURED_COST}. */
  readonly cost: number;
  /** The share of the instructions that work on vectors. */
  readonly vectorShare: number;
  private readonly isStraightLine: boolean;
  private readonly verdicts: Verdict[] = [];
  private readonly walk: CostWalk;

  constructor(private readonly callee: IrFunction) {
    this.walk = new CostWalk(callee);
    const { cost, isStraightLine, count, vectors } = this.walk.run([], MAX_MEASURED_COST, MAX_MEASURED_COST);
    this.cost = cost;
    this.isStraightLine = isStraightLine;
    this.vectorShare = vectors / Math.max(count, 1);
  }

  /** Whether the body would cost at most `limit` in place of the call, or `straightLimit` with no branch left. */
  areAtMost(call: Call, limit: number, straightLimit: number): boolean {
    if (this.cost <= Math.min(this.isStraightLine ? straightLimit : limit, MAX_MEASURED_COST)) return true;
    const { callee, verdicts } = this;
    const passed: Passed[] = [];
    let mayCostLess = limit > MAX_MEASURED_COST;
    for (let i = 0; i < callee.arguments.length; i++) {
      const actual = passedAs(call.operand(i), callee);
      const counts = actual !== undefined && !callee.arguments[i].attributes.has("byval");
      passed.push(counts ? actual : undefined);
      mayCostLess ||= counts;
    }
    if (!mayCostLess) return false;
    for (let i = 0; i < verdicts.length; i++) {
      const verdict = verdicts[i];
      if (verdict.limit !== limit || verdict.straightLimit !== straightLimit) continue;
      let same = 0;
      while (same < passed.length && passed[same] === verdict.passed[same]) same++;
      if (same === passed.length) return verdict.isCheap;
    }
    const { cost, isStraightLine } = this.walk.run(passed, limit, straightLimit);
    const isCheap = cost <= (isStraightLine ? straightLimit : limit);
    if (verdicts.unshift({ passed, limit, straightLimit, isCheap }) > MAX_VERDICTS) verdicts.pop();
    return isCheap;
  }
}

/** Measures a body once for all its calls. */
export const callCosts: Analysis<CallCosts> = defineAnalysis({
  name: "inlining-costs",
  dependsOn: "instructions",
  compute: (fn) => new CallCosts(fn),
});
