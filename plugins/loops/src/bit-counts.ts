// A loop that shifts a word right by one, or clears its lowest set bit, until it is zero runs once for each of its
// digits, or of its ones. If it does nothing else but count, the counts follow from `ctlz` or `ctpop`.
import { type Loop, mustTerminate, type ScalarEvolution } from "@ordo/analysis";
import {
  Builder,
  constants,
  type IntCompareInstruction,
  intPredicates,
  type PhiInstruction,
  type TargetCosts,
  type Value,
} from "@ordo/core";
import { canExpand, type Expander } from "@ordo/transform";
import { isUsedAfter } from "./dead-code.ts";
import { hasEffects } from "./indvars/exit-values.ts";

/** Above this, the instructions for a count take longer than the loop on the small words that are usual. */
const MAX_COUNT_COST = 4;

/** The intrinsic that counts how often `next` can be applied to `word` before it is zero. */
function countOf(word: PhiInstruction, next: Value, loop: Loop): "ctlz" | "ctpop" | undefined {
  if (next.kind === "and") {
    const other = next.lhs === word ? next.rhs : next.rhs === word ? next.lhs : undefined;
    const isOneLess = other?.kind === "add" && other.lhs === word && other.rhs.kind === "int" && other.rhs.small === -1;
    return isOneLess ? "ctpop" : undefined;
  }
  if ((next.kind !== "lshr" && next.kind !== "ashr") || next.lhs !== word) return undefined;
  if (next.rhs.kind !== "int" || next.rhs.small !== 1) return undefined;
  // A negative word would never reach zero.
  return next.kind === "lshr" || mustTerminate(loop) ? "ctlz" : undefined;
}

/** The `k` for which a test that continues the loop says that a word is at least `2 ** k`, or -1. */
function leastExponent({ predicate, rhs }: IntCompareInstruction, staysIfTrue: boolean): number {
  const stays = staysIfTrue ? predicate : intPredicates[predicate].inverse;
  const bound = rhs.kind === "int" ? rhs.small : Number.NaN;
  const least = stays === "uge" ? bound : stays === "ugt" || (stays === "ne" && bound === 0) ? bound + 1 : 0;
  return least > 0 && least <= 2 ** 30 && (least & (least - 1)) === 0 ? 31 - Math.clz32(least) : -1;
}

/** Computes the results of such a loop before it, and makes it leave at once. Returns the intrinsic that it used. */
export function countBitsAtOnce(
  loop: Loop,
  evolution: ScalarEvolution,
  expander: Expander,
  costs: TargetCosts,
): string | undefined {
  const { header, preheader } = loop;
  const branch = header.terminator;
  if (loop.blockCount !== 1 || branch.kind !== "condbr" || branch.condition.kind !== "icmp") return undefined;
  const tested = branch.condition.lhs;
  const staysIfTrue = branch.trueTarget === header;
  const exponent = leastExponent(branch.condition, staysIfTrue);
  const word =
    exponent < 0 ? undefined : [...header.phis].find((phi) => [phi, phi.incomingFor(header)].includes(tested));
  if (word === undefined || exponent + 1 >= word.type.bits) return undefined;
  const start = word.incomingFor(preheader!);
  const name = countOf(word, word.incomingFor(header), loop);
  if (name === undefined || (name === "ctpop" && exponent > 0)) return undefined;
  if (costs.operationCost(name, word.type) > MAX_COUNT_COST || hasEffects(loop)) return undefined;
  const results = [...header].filter((each) => isUsedAfter(each, loop));
  const endsAsZero = (result: Value): boolean => result === tested && exponent === 0;
  const isCounter = (result: Value): boolean => evolution.of(result).loop === loop && canExpand(evolution.of(result));
  if (!results.every((result) => endsAsZero(result) || (result.type.kind === "int" && isCounter(result))))
    return undefined;

  const position = preheader!.terminator;
  const backedges = evolution.of(
    countBackedges(new Builder(position), name, start, exponent + Number(word !== tested)),
  );
  for (const result of results) {
    const last = endsAsZero(result)
      ? constants.int(word.type, 0)
      : expander.expand(evolution.atIteration(evolution.of(result), backedges), position);
    for (const use of result.uses) if (use.user.block !== header) use.set(last);
  }
  branch.setOperand(0, constants.bool(!staysIfTrue));
  return name;
}

/** How many steps take `start` to zero, not counting the first `skipped`. */
function countBackedges(builder: Builder, name: "ctlz" | "ctpop", start: Value, skipped: number): Value {
  if (name === "ctpop")
    return builder.intrinsic(name, [skipped === 0 ? start : builder.binary("and", start, builder.sub(start, 1))]);
  const zeros = builder.intrinsic(name, [builder.binary("lshr", start, skipped), constants.false]);
  return builder.sub(constants.int(start.type, start.type.bits), zeros);
}
