// What can stand in one lane of a vector, and the operations that treat every lane alike.
import {
  type Builder,
  type CallInstruction,
  constants,
  type FloatPredicate,
  type IntPredicate,
  isBinaryOpcode,
  isCastOpcode,
  type TargetCosts,
  type Type,
  types,
  type Value,
} from "@ordo/core";

const LANE_INTRINSICS: ReadonlySet<string> = new Set([
  ..."smin smax umin umax abs uadd.sat usub.sat sadd.sat ssub.sat fshl fshr bswap ctpop".split(" "),
  ..."fabs sqrt fmuladd copysign minnum maxnum".split(" "),
]);

/** Whether a vector of the type lies in memory as an array of it does. */
export function isLaneType({ kind, bits }: Type): boolean {
  if (kind === "int") return bits === 8 || bits === 16 || bits === 32 || bits === 64;
  return kind === "pointer" || (kind === "float" && (bits === 32 || bits === 64));
}

/** Whether a call is of an intrinsic that has a vector form. */
export function isLaneIntrinsic(call: CallInstruction): boolean {
  return LANE_INTRINSICS.has(call.intrinsic) && call.bundles.length === 0;
}

/** An operation on lanes, apart from its operands. */
export interface LaneOperation {
  /** An instruction's kind, or an intrinsic's name. */
  readonly name: string;
  readonly flags: number;
  readonly predicate?: IntPredicate | FloatPredicate;
}

/** Applies an operation to vectors. `abs` takes its one vector, and is never poison. */
export function applyOperation(
  builder: Builder,
  operation: LaneOperation,
  operands: readonly Value[],
  type: Type,
): Value {
  const { name, flags, predicate } = operation;
  const [a, b, c] = operands;
  if (isBinaryOpcode(name)) return builder.binary(name, a, b, flags);
  if (isCastOpcode(name)) return builder.cast(name, a, type, flags);
  switch (name) {
    case "icmp":
      return builder.icmp(predicate as IntPredicate, a, b, flags);
    case "fcmp":
      return builder.fcmp(predicate as FloatPredicate, a, b, flags);
    case "select":
      return builder.select(a, b, c, flags);
    case "fneg":
      return builder.fneg(a, flags);
    case "freeze":
      return builder.freeze(a);
    default: {
      const call = builder.intrinsic(name, name === "abs" ? [a, constants.false] : operands);
      call.flags = flags;
      return call;
    }
  }
}

/** The mask of a shuffle. */
export function laneMask(lanes: number, source: (lane: number) => number): number[] {
  return Array.from({ length: lanes }, (_, lane) => source(lane));
}

/** A vector whose lanes are taken from another. */
export function permute(builder: Builder, vector: Value, mask: readonly number[]): Value {
  return builder.shuffle(vector, constants.poison(vector.type), mask);
}

/** A vector with the same value in every lane. */
export function broadcast(builder: Builder, value: Value, lanes: number): Value {
  const type = types.vector(value.type, lanes);
  if (value.kind === "int" || value.kind === "float" || value.kind === "null") return constants.splat(type, value);
  return permute(builder, builder.insertElement(constants.poison(type), value, 0), new Array(lanes).fill(0));
}

/** How the lanes of an operation's last operand are related, which decides the cost of shifting or dividing by it. */
export type Uniformity = "constant" | "uniform" | "varying";

const DIVISIONS: ReadonlySet<string> = new Set(["udiv", "sdiv", "urem", "srem"]);
const SHIFTS: ReadonlySet<string> = new Set(["shl", "lshr", "ashr", "fshl", "fshr"]);
/** The shifts and adds round the multiplication that stands for a division by a constant. */
const DIVISION_FIXUP = 3;

/** Whether an operation's last operand is a count of bits. */
export function isShift(name: string): boolean {
  return SHIFTS.has(name);
}

/** What an operation costs on scalars or vectors. The target's own figure knows nothing of the operands. */
export function operationCost(
  costs: TargetCosts,
  name: string,
  type: Type,
  operandType: Type,
  last: Uniformity,
): number {
  const plain = costs.operationCost(name, type, operandType);
  if (DIVISIONS.has(name) && last === "constant" && type.scalar.bits <= 32) {
    const products = (type.kind === "vector" ? 2 : 1) + (name.endsWith("rem") ? 1 : 0);
    return products * costs.operationCost("mul", type) + DIVISION_FIXUP * costs.operationCost("add", type);
  }
  if (!isShift(name) || type.kind !== "vector") return plain;
  if (last === "constant" || (last === "uniform" && !name.startsWith("f"))) return plain;
  return (
    type.length * (1 + 2 * costs.operationCost("extractelement", type) + costs.operationCost("insertelement", type))
  );
}
