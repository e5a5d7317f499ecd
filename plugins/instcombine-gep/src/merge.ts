// Merging chains of `getelementptr`. Inner steps are visited before outer ones, so one sweep collapses a whole chain.
import { ValueFacts } from "@ordo/analysis";
import { defineFunctionPass, type FunctionPass, reversePostorder } from "@ordo/core";
import { mergePair, pairEndingIn } from "./pair.ts";
import { type MergePolicy, POLICIES } from "./policies.ts";

/** The options of `instcombine-gep`. */
export interface MergeOptions {
  readonly merge: MergePolicy;
}

/** The `instcombine-gep` pass. */
export const instcombineGep: FunctionPass<MergeOptions> = defineFunctionPass((fn, context) => {
  const isWorthMerging = POLICIES[context.options.merge];
  const facts = new ValueFacts(fn);
  const blocks = fn.analysis(reversePostorder);
  for (let i = 0; i < blocks.length; i++) {
    for (let instruction = blocks[i].first; instruction !== null; instruction = instruction.next) {
      if (instruction.kind !== "getelementptr") continue;
      const pair = pairEndingIn(instruction, facts);
      if (pair === undefined) continue;
      if (isWorthMerging(pair)) {
        mergePair(pair);
        context.count("merged");
      } else context.count("left-apart");
    }
  }
});
