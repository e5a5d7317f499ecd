// Simplifies the control-flow graph to a fixed point. Each block is given to the rewrites that suit its terminator
// until none applies, and a change puts the blocks around it back in the queue.
import { type Block, defineFunctionPass, type FunctionPass } from "@ordo/core";
import { foldTerminator, removeUnreachableBlocks } from "@ordo/transform";
import { absorbSuccessor, bypassEmptyBlock, eraseOrphan, removeTrivialPhis } from "./blocks.ts";
import { hoistCommonCode, sinkCommonCode } from "./common-code.ts";
import { formSwitch } from "./compare-chains.ts";
import { mergeConditions } from "./conditions.ts";
import { avoidUnreachable, cutAfterLastCalls, dropUnwindEdge } from "./dead-ends.ts";
import { formLookupTable } from "./lookup-tables.ts";
import { formSelects } from "./selects.ts";
import { Simplifier, type SimplifyOptions } from "./simplifier.ts";
import { simplifySwitch } from "./switches.ts";
import { threadJumps } from "./threading.ts";

function foldConstantBranch(block: Block, simplifier: Simplifier): boolean {
  const { successors } = block;
  if (!foldTerminator(block)) return false;
  simplifier.revisitAll(successors);
  return true;
}

// Each of these applies the first rewrite that fits, and returns the name that counts it.

function rewriteJump(block: Block, simplifier: Simplifier): string | undefined {
  if (absorbSuccessor(block)) return "merged-blocks";
  return bypassEmptyBlock(block, simplifier) ? "bypassed-blocks" : undefined;
}

function rewriteBranch(block: Block, simplifier: Simplifier): string | undefined {
  if (foldConstantBranch(block, simplifier)) return "folded-branches";
  if (threadJumps(block, simplifier)) return "threaded";
  if (formSwitch(block, simplifier)) return "formed-switches";
  if (mergeConditions(block, simplifier)) return "merged-conditions";
  if (simplifier.movesCommonCode && hoistCommonCode(block)) return "hoisted";
  return formSelects(block, simplifier) ? "selects" : undefined;
}

function rewriteSwitch(block: Block, simplifier: Simplifier): string | undefined {
  if (foldConstantBranch(block, simplifier)) return "folded-branches";
  if (simplifySwitch(block, simplifier)) return "simplified-switches";
  if (threadJumps(block, simplifier)) return "threaded";
  if (formSwitch(block, simplifier)) return "formed-switches";
  if (simplifier.movesCommonCode && hoistCommonCode(block)) return "hoisted";
  return formLookupTable(block, simplifier) ? "lookup-tables" : undefined;
}

function rewriteBlock(block: Block, simplifier: Simplifier): string | undefined {
  let applied: string | undefined;
  switch (block.terminator.kind) {
    case "br":
      applied = rewriteJump(block, simplifier);
      break;
    case "condbr":
      applied = rewriteBranch(block, simplifier);
      break;
    case "switch":
      applied = rewriteSwitch(block, simplifier);
      break;
    case "invoke":
      return dropUnwindEdge(block, simplifier) ? "dropped-unwind-edges" : undefined;
    case "unreachable":
      return avoidUnreachable(block, simplifier) ? "dead-ends" : undefined;
    case "indirectbr":
      return foldConstantBranch(block, simplifier) ? "folded-branches" : undefined;
  }
  return applied ?? (simplifier.movesCommonCode && sinkCommonCode(block, simplifier) ? "sunk" : undefined);
}

function simplifyBlock(block: Block, simplifier: Simplifier): void {
  if (block.first!.kind === "phi") removeTrivialPhis(block, simplifier);
  let hasChanged = false;
  while (block.isAttached && !eraseOrphan(block, simplifier)) {
    const applied = rewriteBlock(block, simplifier);
    if (applied === undefined) break;
    simplifier.context.count(applied);
    hasChanged = true;
  }
  if (hasChanged && block.isAttached) simplifier.revisitNeighbours(block);
}

/** Folds, merges, threads and flattens branches, and forms switches and lookup tables. */
export const simplifycfg: FunctionPass<SimplifyOptions> = defineFunctionPass((fn, context) => {
  cutAfterLastCalls(fn);
  if (fn.entry.next === null) return;
  removeUnreachableBlocks(fn);
  do {
    const simplifier = new Simplifier(fn, context);
    for (let block = simplifier.next(); block !== undefined; block = simplifier.next())
      simplifyBlock(block, simplifier);
    // A loop that has lost its way in still has predecessors, so only a search finds it.
  } while (removeUnreachableBlocks(fn) > 0);
});
