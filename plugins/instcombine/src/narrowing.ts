// Computing an expression in the narrow type that it is truncated to, when its leaves were narrow to begin with.
import { constantInteger } from "@ordo/analysis";
import {
  type BinaryOpcode,
  Builder,
  type CastInstruction,
  foldCast,
  type Instruction,
  type Type,
  type Value,
} from "@ordo/core";
import type { Combiner } from "./combiner.ts";

const MAX_DEPTH = 5;

/** Whether the low `bits` of the operation depend only on the low `bits` of its operands. */
function commutesWithTruncation(
  kind: BinaryOpcode,
  lhs: Value,
  rhs: Value,
  bits: number,
  { facts }: Combiner,
): boolean {
  const dropped = lhs.type.scalar.bits - bits;
  switch (kind) {
    case "add":
    case "sub":
    case "mul":
    case "and":
    case "or":
    case "xor":
      return true;
    case "shl":
      return facts.knownBits(rhs).smallMaximum < bits;
    case "lshr":
      return facts.knownBits(rhs).smallMaximum < bits && facts.knownBits(lhs).leadingZeros >= dropped;
    case "ashr":
      return facts.knownBits(rhs).smallMaximum < bits && facts.signBits(lhs) > dropped;
    default:
      return false;
  }
}

/** How many more casts the narrow form of an expression has than the wide one. */
function extraCasts(value: Value, type: Type, depth: number, combiner: Combiner): number {
  if (constantInteger(value) !== undefined) return 0;
  if (value.kind === "zext" || value.kind === "sext" || value.kind === "trunc") {
    return (value.source.type === type ? 0 : 1) - (value.hasOneUse ? 1 : 0);
  }
  if (!value.hasOneUse || depth >= MAX_DEPTH) return 1;
  if (value.kind === "select") {
    return Math.min(
      1,
      extraCasts(value.ifTrue, type, depth + 1, combiner) + extraCasts(value.ifFalse, type, depth + 1, combiner),
    );
  }
  if (!value.isBinary() || !commutesWithTruncation(value.kind, value.lhs, value.rhs, type.scalar.bits, combiner))
    return 1;
  return Math.min(
    1,
    extraCasts(value.lhs, type, depth + 1, combiner) + extraCasts(value.rhs, type, depth + 1, combiner),
  );
}

/** The narrow form of an operand of `user`. Each part stays in its block, so that nothing moves into a loop. */
function rebuild(value: Value, user: Instruction, type: Type, depth: number, combiner: Combiner): Value {
  if (value.kind === "zext" || value.kind === "sext" || value.kind === "trunc") {
    return new Builder(value).resize(value.source, type, value.kind === "sext" ? "sext" : "zext");
  }
  if (value.isConstant())
    return foldCast("trunc", value, type, combiner.layout) ?? new Builder(user).cast("trunc", value, type);
  if (!value.isInstruction() || extraCasts(value, type, depth, combiner) > 0)
    return new Builder(user).cast("trunc", value, type);
  const first = value.kind === "select" ? 1 : 0;
  const a = rebuild(value.operand(first), value, type, depth + 1, combiner);
  const b = rebuild(value.operand(first + 1), value, type, depth + 1, combiner);
  const builder = new Builder(value);
  return value.isBinary() ? builder.binary(value.kind, a, b) : builder.select(value.operand(0), a, b);
}

/** Does away with a truncation by narrowing what it truncates, if that leaves fewer casts. */
export function narrowExpression(truncation: CastInstruction, combiner: Combiner): Value | undefined {
  const { source, type } = truncation;
  const { bits } = type.scalar;
  if ((!source.isBinary() && source.kind !== "select") || !(bits === 1 || (bits >= 8 && (bits & (bits - 1)) === 0)))
    return undefined;
  return extraCasts(source, type, 0, combiner) <= 0 ? rebuild(source, truncation, type, 0, combiner) : undefined;
}
