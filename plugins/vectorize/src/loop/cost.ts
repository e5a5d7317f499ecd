// How many lanes pay. The whole run of the loop is priced, with its checks and the iterations that are left over, so a
// short loop gets few lanes or none. More lanes than a register holds make the legalizer interleave the body.
import { type Instruction, type TargetCosts, type Type, types } from "@ordo/core";
import { operationCost, permutationCost, scalarCost, type Uniformity } from "../prices.ts";
import type { Candidate } from "./candidate.ts";
import type { Dependences } from "./dependences.ts";
import { comparesDistance } from "./overlap.ts";
import { isMirrored, isUniform, type Plan, type Step } from "./steps.ts";
import type { Access, Stream } from "./streams.ts";

/** Counting and branching. */
const LOOP_OVERHEAD = 2;
/** A branch on data, which is not always foreseen. */
const BRANCH_COST = 2;
/** Additions that wait for one another take this much longer than the costs say. */
const LATENCY_OVER_THROUGHPUT = 4;
/** What is taken for a trip count that is not known. */
const ASSUMED_TRIPS = 128;
/** Entering the vector loop, and leaving it for the remainder. */
const ENTRY_COST = 6;
const DISTANCE_CHECK_COST = 3;
const RANGE_CHECK_COST = 8;
/** Costs are rough, so the vector loop must clearly beat the scalar one, and more lanes must beat fewer. */
const MARGIN_OVER_SCALAR = 0.8;
const MARGIN_OVER_FEWER_LANES = 0.96;
const MAX_REGISTERS_PER_VALUE = 4;
/** How many values of the widest type are being worked on at once. */
const WORKING_VALUES = 2;

function uniformityOf(step: Step): Uniformity {
  if (step.action.kind === "invariant" && step.action.value.isConstant()) return "constant";
  return isUniform(step) ? "uniform" : "varying";
}

/** A mask lives in lanes as wide as those that were compared. */
function heldType(step: Step): Type {
  let held = step;
  while (held.type === types.i1 && held.operands.length > 0) held = held.operands[0];
  return held.type === types.i1 ? types.i32 : held.type;
}

/** The prices of steps at one number of lanes. */
class Prices {
  private readonly costs: TargetCosts;
  private readonly lanes: number;
  private readonly pointerBits: number;
  private readonly isMirrored: boolean;

  constructor(costs: TargetCosts, lanes: number, pointerBits: number, isMirrored: boolean) {
    this.isMirrored = isMirrored;
    this.costs = costs;
    this.lanes = lanes;
    this.pointerBits = pointerBits;
  }

  registers(type: Type): number {
    return Math.ceil((this.bitsOf(type) * this.lanes) / this.costs.vectorBits);
  }

  bitsOf(type: Type): number {
    return type.bits || this.pointerBits;
  }

  of(name: string, type: Type, operandType = type, last: Uniformity = "varying"): number {
    return operationCost(this.costs, name, types.vector(type, this.lanes), types.vector(operandType, this.lanes), last);
  }

  private permutation(type: Type): number {
    return permutationCost(this.costs, types.vector(type, this.lanes));
  }

  private reversal({ stride }: Stream, type: Type): number {
    return stride < 0 && !this.isMirrored ? this.permutation(type) : 0;
  }

  private access(kind: string, { stream, isConsecutive, half }: Access, type: Type): number {
    // The halves of a pair share their loads. Words are picked out by one shuffle, and smaller lanes by masks and a pack.
    if (kind === "load" && half !== undefined) return this.registers(type) * (this.bitsOf(type) >= 32 ? 2 : 5);
    if (!isConsecutive) return this.lanes * (1 + this.of(kind === "load" ? "insertelement" : "extractelement", type));
    return this.of(kind, type) + this.reversal(stream, type);
  }

  private masking(kind: string, { masking, stream }: Access, { type, operands }: Step): number {
    if (masking === "none") return 0;
    const mask = this.resizeMask(operands.at(-1)!, type) + this.reversal(stream, type);
    if (masking === "blended") return mask + this.of("load", type) + this.of("select", type);
    return mask + this.of(`masked.${kind}`, type) - this.of(kind, type);
  }

  /** Bringing a mask to lanes of another width. */
  private resizeMask(mask: Step, type: Type): number {
    const [from, to] = [heldType(mask), type].map((held) => types.int(this.bitsOf(held)));
    if (isUniform(mask)) return 0;
    let cost = 0;
    for (let bits = Math.max(from.bits, to.bits); bits > Math.min(from.bits, to.bits); bits /= 2)
      cost += this.registers(types.int(bits));
    return cost;
  }

  private operation(name: string, step: Step): number {
    const { type, operands } = step;
    const masks = operands.filter((operand) => operand.type === types.i1);
    const held = heldType(step);
    const resizing = masks.reduce((sum, mask) => sum + this.resizeMask(mask, held), 0);
    if (masks.length === operands.length) return resizing + this.of("and", types.int(this.bitsOf(held)));
    const operandType = name === "select" ? type : operands[0].type;
    return resizing + this.of(name, type, operandType, uniformityOf(operands.at(-1)!));
  }

  /** What a step costs in each trip. */
  step(step: Step): number {
    const { action, type } = step;
    if (isUniform(step)) return 0;
    switch (action.kind) {
      case "induction":
        return this.of("add", type);
      case "fold": {
        // A target that fuses the product into the sum would round otherwise in the scalar loop.
        const [fused, plain] = ["fma", "fmuladd"].map((name) => this.costs.operationCost(name, type));
        if (action.reduction.inOrder!.kind === "call" && fused <= plain) return Number.POSITIVE_INFINITY;
        return this.lanes * LATENCY_OVER_THROUGHPUT * this.costs.operationCost("fadd", type);
      }
      case "delay":
        return 3 * this.registers(type);
      case "interleave":
        if (step.operands.every(isUniform)) return 0;
        return step.channels === 2 ? this.registers(type) : this.permutation(type);
      case "permute":
        return this.permutation(type);
      case "load":
      case "store":
        return this.access(action.kind, action.access, type) + this.masking(action.kind, action.access, step);
      case "operation":
        return this.operation(action.operation.name, step);
      default:
        return 0;
    }
  }

  /** What a step costs before and after the loop. */
  setup(step: Step): number {
    const { action, type } = step;
    if (action.kind === "accumulator") return this.of(`vector.reduce.${action.reduction.operation}`, type);
    if (action.kind === "induction" || action.kind === "delay" || action.kind === "interleave")
      return 3 * this.registers(type);
    return uniformityOf(step) === "uniform" ? 2 : 0;
  }
}

/**
 * Whether the values that go round the loop stay in registers, beside the narrow ones that wait while each part of a
 * wide one is computed. Invariants can be read from memory at little cost.
 */
function fitsRegisters({ steps }: Plan, pricesOf: (step: Step) => Prices, costs: TargetCosts): boolean {
  let carried = 0;
  let widest = 0;
  const waiting = new Set<Step>();
  const registersOf = (step: Step): number => pricesOf(step).registers(heldType(step));
  for (const step of steps) {
    const { kind } = step.action;
    const registers = registersOf(step);
    for (const operand of step.operands)
      if (!isUniform(operand) && registersOf(operand) < registers) waiting.add(operand);
    widest = Math.max(widest, registers);
    if (kind === "accumulator" || kind === "induction" || kind === "delay") carried += registers;
  }
  const needed = carried + Math.max(waiting.size, WORKING_VALUES * widest);
  return widest === 1 || (widest <= MAX_REGISTERS_PER_VALUE && needed <= costs.vectorRegisters);
}

const sumOf = <T>(items: readonly T[], price: (item: T) => number): number =>
  items.reduce((sum, item) => sum + price(item), 0);

/** How a loop is vectorized. */
export interface Choice {
  /** How many iterations run at once: a power of two. */
  readonly lanes: number;
  /** The shortest run for which entering the vector loop pays. */
  readonly minimumTrips: number;
}

/** The choice that makes the loop fastest, unless it is best left alone. */
export function chooseLanes(
  candidate: Candidate,
  plan: Plan,
  { safeLanes, fluentLanes, checks }: Dependences,
  costs: TargetCosts,
  requested: number,
): Choice | undefined {
  const { backedges, maximumTrips, conditionalBlocks, assumptions } = candidate;
  const { steps, replaced } = plan;
  if (steps.length === 0) return undefined;
  if (requested > 0) {
    const lanes = 2 ** Math.floor(Math.log2(Math.min(requested, safeLanes)));
    return { lanes, minimumTrips: lanes };
  }
  const isCountKnown = backedges.small >= 0;
  const trips = isCountKnown ? backedges.small + 1 : Math.min(maximumTrips, ASSUMED_TRIPS);
  const branches = candidate.loop.blocks.filter(({ successors }) => successors.length > 1).length - 1;
  const share = ({ block }: Instruction): number => (conditionalBlocks.has(block) ? 0.5 : 1);
  const scalarTrip =
    LOOP_OVERHEAD + BRANCH_COST * branches + sumOf(replaced, (one) => share(one) * scalarCost(one, costs));
  const checking =
    assumptions.length * DISTANCE_CHECK_COST +
    sumOf(checks, (check) => (comparesDistance(check) ? DISTANCE_CHECK_COST : RANGE_CHECK_COST));
  const mirrors = isMirrored(plan);
  let best: Choice | undefined;
  let limit = MARGIN_OVER_SCALAR * trips * scalarTrip;
  for (let lanes = 2; lanes <= Math.min(safeLanes, fluentLanes, trips); lanes *= 2) {
    const pricesOf = ({ channels }: Step): Prices => new Prices(costs, lanes * channels, backedges.type.bits, mirrors);
    if (!fitsRegisters(plan, pricesOf, costs)) break;
    const leftOver = isCountKnown ? trips % lanes : (lanes - 1) / 2;
    const vectorTrip = LOOP_OVERHEAD + sumOf(steps, (step) => pricesOf(step).step(step));
    const entry = (isCountKnown ? 0 : ENTRY_COST) + checking + sumOf(steps, (step) => pricesOf(step).setup(step));
    const total = entry + ((trips - leftOver) / lanes) * vectorTrip + leftOver * scalarTrip;
    if (total >= limit) continue;
    best = { lanes, minimumTrips: lanes * Math.max(1, Math.ceil(entry / (lanes * scalarTrip - vectorTrip))) };
    limit = MARGIN_OVER_FEWER_LANES * total;
  }
  return best;
}
