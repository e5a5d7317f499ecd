// Merging chains of `getelementptr`. Inner steps are visited before outer ones, so one sweep collapses a whole chain.
import { aliases, ValueFacts } from "@ordo/analysis";
import { type DominatorTree, defineFunctionPass, dominators, type FunctionPass, reversePostorder } from "@ordo/core";
import { mergeArms, selectOffset } from "./choices.ts";
import { mergePair, pairEndingIn } from "./pair.ts";
import { type MergePolicy, POLICIES } from "./policies.ts";
import { gatherRepeatedIndex } from "./repeated.ts";

/** The options of `instcombine-gep`. */
export interface MergeOptions {
  readonly merge: MergePolicy;
  readonly choices: boolean;
}

/** The `instcombine-gep` pass. */
export const instcombineGep: FunctionPass<MergeOptions> = defineFunctionPass((fn, context) => {
  const { merge, choices } = context.options;
  const isWorthMerging = POLICIES[merge];
  const gathers = !merge.startsWith("constant");
  const facts = new ValueFacts(fn);
  const blocks = fn.analysis(reversePostorder);
  for (let i = 0; i < blocks.length; i++) {
    for (let instruction = blocks[i].first; instruction !== null; instruction = instruction.next) {
      if (choices && instruction.kind === "select" && instruction.type.kind === "pointer" && selectOffset(instruction))
        context.count("offsets-chosen");
      if (instruction.kind !== "getelementptr") continue;
      if (gathers && gatherRepeatedIndex(instruction)) {
        context.count("indices-gathered");
        continue;
      }
      const pair = pairEndingIn(instruction, facts);
      if (pair === undefined) continue;
      if (isWorthMerging(pair)) {
        mergePair(pair);
        context.count("merged");
      } else context.count("left-apart");
    }
  }
  if (!choices || blocks.length < 4) return;
  const aliasing = fn.analysis(aliases);
  let tree: DominatorTree | undefined;
  // The blocks that merging adds change nothing that is asked of the tree.
  const dominatorTree = (): DominatorTree => {
    tree ??= fn.analysis(dominators);
    return tree;
  };
  for (let i = 0; i < blocks.length; i++)
    if (mergeArms(blocks[i], aliasing, dominatorTree)) context.count("offsets-chosen");
});
