// The range of an integer, from the ranges of its operands and from its known bits.
import {
  allOnes,
  Flag,
  type Instruction,
  type IntBinaryOpcode,
  type IntConstant,
  IntegerRange,
  type Value,
} from "@ordo/core";
import { annotatedRange } from "./annotations.ts";
import type { ValueFacts } from "./facts.ts";

/** Ranges are bigints, and known bits see further, so this walk is short. */
const MAX_RANGE_DEPTH = 3;

/** The range that holds only a constant. */
export function rangeOfInteger(integer: IntConstant): IntegerRange {
  return IntegerRange.single(integer.type.bits, integer.value);
}

/** The range of an integer instruction, given those of its operands; `undefined` if they say nothing about it. */
export function transferRange(
  instruction: Instruction,
  rangeOf: (operand: Value) => IntegerRange,
  usesFlags = true,
): IntegerRange | undefined {
  const width = instruction.type.scalar.bits;
  if (instruction.isBinary()) {
    const nuw = usesFlags && instruction.hasFlags(Flag.NoUnsignedWrap);
    const nsw = usesFlags && instruction.hasFlags(Flag.NoSignedWrap);
    const kind = instruction.kind as IntBinaryOpcode;
    const a = rangeOf(instruction.lhs);
    // With `nsw` a few values at one end are left out, which is not worth knowing.
    if (a.isFull && !nuw && (kind === "add" || kind === "sub" || kind === "mul" || kind === "xor")) return a;
    const b = rangeOf(instruction.rhs);
    return a.isFull && b.isFull ? a : a.apply(kind, b, nuw, nsw);
  }
  switch (instruction.kind) {
    case "zext":
      return rangeOf(instruction.source).zext(width);
    case "sext":
      return rangeOf(instruction.source).sext(width);
    case "trunc":
      return rangeOf(instruction.source).trunc(width);
    case "select":
      return rangeOf(instruction.ifTrue).union(rangeOf(instruction.ifFalse));
    case "call":
      break;
    default:
      return undefined;
  }
  const name = instruction.intrinsic;
  switch (name) {
    case "umin":
    case "umax":
    case "smin":
    case "smax":
      return rangeOf(instruction.operand(0)).extremum(name, rangeOf(instruction.operand(1)));
    case "ctpop":
    case "ctlz":
    case "cttz":
      return IntegerRange.between(width, 0n, BigInt(width));
    case "abs":
      return IntegerRange.between(width, 0n, allOnes(width - 1) + 1n);
    case "scmp":
    case "ucmp":
      return IntegerRange.between(width, -1n, 1n);
    default:
      return undefined;
  }
}

/** The range of an integer that is not a constant. */
export function computeRange(value: Value, facts: ValueFacts, depth: number): IntegerRange {
  let range = IntegerRange.fromKnownBits(facts.knownBits(value, depth));
  if (value.isInstruction() && depth < MAX_RANGE_DEPTH) {
    const computed = transferRange(value, (operand) => facts.range(operand, depth + 1), facts.usesFlags);
    if (computed !== undefined) range = range.intersect(computed);
  }
  const promised = facts.usesFlags || value.kind === "argument" ? annotatedRange(value) : undefined;
  return promised === undefined ? range : range.intersect(promised);
}
