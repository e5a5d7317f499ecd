// Regrouping `(a op b) op c` for an associative operation, by where its operands come from. What a loop does not change
// is grouped, so that it can be hoisted; a running total is added last, so that each iteration waits for one operation;
// and a constant moves outward, to meet another or to become the offset of an address.
import { createsLoopCarriedDependence, loops, movesWorkIntoLoop } from "@ordo/analysis";
import { type BinaryInstruction, Flag, type Value } from "@ordo/core";
import type { Combiner } from "./combiner.ts";

function regroup(outer: BinaryInstruction, inner: BinaryInstruction, c: Value, combiner: Combiner): Value | undefined {
  const { kind } = outer;
  const group = (x: Value, y: Value, last: Value): Value => combiner.binary(kind, combiner.binary(kind, x, y), last);
  if (inner.rhs.isConstant()) {
    return kind === "add" &&
      !movesWorkIntoLoop(inner, outer) &&
      !createsLoopCarriedDependence(c, outer) &&
      !createsLoopCarriedDependence(inner.lhs, outer)
      ? group(inner.lhs, c, inner.rhs)
      : undefined;
  }
  const loop = outer.function.analysis(loops).loopOf(outer.block);
  if (loop === undefined || !loop.contains(inner.block)) return undefined;
  for (let side = 0; side < 2; side++) {
    const a = inner.operand(side);
    const b = inner.operand(1 - side);
    if (loop.isInvariant(a)) continue;
    if (loop.isInvariant(b) && loop.isInvariant(c)) return group(b, c, a);
    const isTotal =
      inner.block === outer.block && a.kind === "phi" && a.hasOneUse && createsLoopCarriedDependence(a, outer);
    if (isTotal && !createsLoopCarriedDependence(b, outer) && !createsLoopCarriedDependence(c, outer))
      return group(b, c, a);
  }
  return undefined;
}

/** Regroups an integer `add`, `mul`, `and`, `or` or `xor` with an operand of the same kind. */
export function reassociate(outer: BinaryInstruction, combiner: Combiner): Value | undefined {
  const { kind, lhs, rhs, type } = outer;
  if ((lhs.kind !== kind && rhs.kind !== kind) || rhs.isConstant() || type.scalar.bits === 1) return undefined;
  // Regrouping drops `nsw`, which an index narrower than a pointer needs in order to be widened.
  if (outer.hasFlags(Flag.NoSignedWrap) && type.bits < combiner.layout.pointerBits && !combiner.options.final)
    return undefined;
  const onLeft = lhs.kind === kind && lhs.isBinary() && lhs.hasOneUse ? regroup(outer, lhs, rhs, combiner) : undefined;
  return (
    onLeft ?? (rhs.kind === kind && rhs.isBinary() && rhs.hasOneUse ? regroup(outer, rhs, lhs, combiner) : undefined)
  );
}
