// What can stand in one lane of a vector, and the operations that treat every lane alike.
import {
  type Builder,
  type CallInstruction,
  type Constant,
  constants,
  type FloatPredicate,
  type Instruction,
  type IntPredicate,
  type IrFunction,
  isBinaryOpcode,
  isCastOpcode,
  type Type,
  types,
  type Value,
} from "@ordo/core";

const LANE_INTRINSICS: ReadonlySet<string> = new Set([
  ..."smin smax umin umax abs uadd.sat usub.sat sadd.sat ssub.sat fshl fshr bswap ctpop".split(" "),
  ..."fabs sqrt fmuladd copysign minnum maxnum".split(" "),
]);

const UNWILLING_ATTRIBUTES = ["optsize", "minsize", "cold", "noimplicitfloat"];

/** Whether a function asks for small code, or for no vector registers. */
export function avoidsVectors(fn: IrFunction): boolean {
  return UNWILLING_ATTRIBUTES.some((name) => fn.hasAttribute(name));
}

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
  readonly predicate: IntPredicate | FloatPredicate | undefined;
}

/** What a scalar instruction does. */
export function operationOf(instruction: Instruction): LaneOperation {
  const { kind, flags } = instruction;
  const predicate = kind === "icmp" || kind === "fcmp" ? instruction.predicate : undefined;
  return { name: kind === "call" ? instruction.intrinsic : kind, flags, predicate };
}

/** An operation without flags. */
export function plainOperation(name: string): LaneOperation {
  return { name, flags: 0, predicate: undefined };
}

/** The operands of a scalar instruction that become vectors. */
export function inputsOf(instruction: Instruction): Value[] {
  if (instruction.kind !== "call") return instruction.operands;
  return instruction.intrinsic === "abs" ? [instruction.operand(0)] : instruction.arguments;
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

/** A vector of `lanes` lanes, each taken from `low` followed by `high`. */
export function shuffle(
  builder: Builder,
  lanes: number,
  source: (lane: number) => number,
  low: Value,
  high: Value = constants.poison(low.type),
): Value {
  const mask = Array.from({ length: lanes }, (_, lane) => source(lane));
  return builder.shuffle(low, high, mask);
}

/** A vector of the given scalars. */
export function gather(builder: Builder, scalars: readonly Value[]): Value {
  const type = types.vector(scalars[0].type, scalars.length);
  const fixed = scalars.map((scalar) => (isLiteral(scalar) ? scalar : constants.poison(scalar.type)));
  const insert = (vector: Value, scalar: Value, lane: number): Value =>
    isLiteral(scalar) ? vector : builder.insertElement(vector, scalar, lane);
  return scalars.reduce(insert, constants.aggregate(type, fixed));
}

/** Whether a value can stand in a constant vector that needs no relocation. */
export function isLiteral(value: Value): value is Constant {
  return value.kind === "int" || value.kind === "float" || value.kind === "null";
}

/** A vector with the same value in every lane. */
export function broadcast(builder: Builder, value: Value, lanes: number): Value {
  const type = types.vector(value.type, lanes);
  if (isLiteral(value)) return constants.splat(type, value);
  return shuffle(builder, lanes, () => 0, builder.insertElement(constants.poison(type), value, 0));
}
