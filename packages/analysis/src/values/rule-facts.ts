// What the conditions of rewrite rules may ask, answered from the analysis of values.
import type { Facts, Value } from "@ordo/core";
import type { ValueFacts } from "./facts.ts";
import { isOne } from "./patterns.ts";
import { isWellDefined } from "./poison.ts";

/** The facts that `rewriteFunction` takes. */
export function factsForRules(facts: ValueFacts): Facts<Value> {
  return {
    zeros: (value) => facts.knownBits(value).zero,
    ones: (value) => facts.knownBits(value).one,
    signBits: (value) => facts.signBits(value),
    lowest: (value) => facts.range(value).unsignedMinimum,
    highest: (value) => BigInt.asUintN(facts.widthOf(value), facts.range(value).unsignedMaximum),
    signedLowest: (value) => BigInt.asUintN(facts.widthOf(value), facts.range(value).signedMinimum),
    signedHighest: (value) => BigInt.asUintN(facts.widthOf(value), facts.range(value).signedMaximum),
    nonZero: (value) => facts.isNonZero(value),
    powerOfTwo: (value) => value.kind === "shl" && isOne(value.lhs),
    notPoison: isWellDefined,
  };
}
