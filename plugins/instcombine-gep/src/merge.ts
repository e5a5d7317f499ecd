// Merging chains of `getelementptr`. Inner steps are visited before outer ones, so one sweep collapses a whole chain.
import { ValueFacts } from "@ordo/analysis";
import { defineFunctionPass, type FunctionPass, reversePostorder } from "@ordo/core";
import { eraseWithOperands } from "@ordo/transform";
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
  for (const block of fn.analysis(reversePostorder)) {
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (instruction.kind !== "getelementptr") continue;
      const pair = pairEndingIn(instruction, facts);
      if (pair === undefined) continue;
      if (isWorthMerging(pair)) {
        instruction.replaceAllUsesWith(mergePair(pair));
        eraseWithOperands(instruction);
        context.count("merged");
      } else context.count("left-apart");
    }
  }
});
