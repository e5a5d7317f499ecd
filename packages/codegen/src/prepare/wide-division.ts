// Division of integers that no helper takes, as a loop that finds one bit of the quotient a turn. It skips the bits
// that the leading zeros show to be zero.
import {
  type BinaryInstruction,
  Builder,
  constants,
  elementCount,
  type Instruction,
  types,
  type Value,
} from "@ordo/core";
import { splitBlock } from "@ordo/transform";

/** Emits the loop before `position`, and gives the unsigned quotient and remainder. */
function emitLongDivision(position: Instruction, dividend: Value, divisor: Value): [Value, Value] {
  const { type } = dividend;
  const before = position.block;
  const after = splitBlock(position);
  const loop = before.function.addBlock("divide", after);
  before.terminator.setSuccessor(0, loop);

  const b = new Builder(before.terminator);
  const zerosOf = (value: Value): Value => b.resize(b.intrinsic("ctlz", [value, constants.false]), types.i32, "zext");
  const gap = b.intrinsic("smax", [
    b.sub(zerosOf(b.binary("or", divisor, 1)), zerosOf(dividend)),
    constants.int(types.i32, 0),
  ]);
  const aligned = b.binary("shl", divisor, b.resize(gap, type, "zext"));

  b.moveTo(loop);
  const [left, step, remainder, quotient] = [gap, aligned, dividend, constants.zero(type)].map((start) =>
    b.phi(start.type, [[start, before]]),
  );
  const fits = b.icmp("uge", remainder, step);
  const nextRemainder = b.select(fits, b.sub(remainder, step), remainder);
  const nextQuotient = b.binary("or", b.binary("shl", quotient, 1), b.cast("zext", fits, type));
  left.addIncoming(b.sub(left, 1), loop);
  step.addIncoming(b.binary("lshr", step, 1), loop);
  remainder.addIncoming(nextRemainder, loop);
  quotient.addIncoming(nextQuotient, loop);
  b.condBr(b.icmp("eq", left, 0), after, loop);
  return [nextQuotient, nextRemainder];
}

/** Emits a signed division in terms of `divide`, which gives an unsigned quotient and remainder. */
export function emitSignedDivision(
  builder: Builder,
  dividend: Value,
  divisor: Value,
  divide: (dividend: Value, divisor: Value) => [Value, Value],
): [Value, Value] {
  const [first, second] = [dividend, divisor].map((value) => builder.binary("ashr", value, value.type.bits - 1));
  const negatedIf = (sign: Value, value: Value): Value => builder.sub(builder.binary("xor", value, sign), sign);
  const [quotient, remainder] = divide(negatedIf(first, dividend), negatedIf(second, divisor));
  return [negatedIf(builder.binary("xor", first, second), quotient), negatedIf(first, remainder)];
}

/** Replaces a division or remainder, of scalars or vectors, by loops. */
export function expandWideDivision(division: BinaryInstruction): void {
  const { kind, type, lhs, rhs } = division;
  const builder = new Builder(division);
  const divide = (a: Value, b: Value): [Value, Value] => emitLongDivision(division, a, b);
  const expand = (a: Value, b: Value): Value =>
    (kind[0] === "s" ? emitSignedDivision(builder, a, b, divide) : divide(a, b))[kind.endsWith("div") ? 0 : 1];
  let result = type.kind === "vector" ? constants.poison(type) : expand(lhs, rhs);
  for (let i = 0; i < elementCount(type); i++) {
    result = builder.insertElement(result, expand(builder.extractElement(lhs, i), builder.extractElement(rhs, i)), i);
  }
  division.replaceWith(result);
}
