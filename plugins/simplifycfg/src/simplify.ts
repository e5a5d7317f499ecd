// Simplifies the control-flow graph to a fixed point. Each block is given to the rewrites that suit its terminator
// until none applies, and a change puts the blocks around it back in the queue.
import { type Block, defineFunctionPass, type FunctionPass, type IrFunction, type Terminator } from "@ordo/core";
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

/** A rewrite, which returns whether it changed anything, and the counter that records it. */
type Rewrite = readonly [counter: string, apply: (block: Block, simplifier: Simplifier) => boolean];

function foldConstantBranch(block: Block, simplifier: Simplifier): boolean {
  const { successors } = block;
  if (!foldTerminator(block)) return false;
  simplifier.revisitAll(successors);
  return true;
}

const FOLD: Rewrite = ["folded-branches", foldConstantBranch];
const THREAD: Rewrite = ["threaded", threadJumps];
const FORM_SWITCH: Rewrite = ["formed-switches", formSwitch];
const HOIST: Rewrite = ["hoisted", hoistCommonCode];
const SINK: Rewrite = ["sunk", sinkCommonCode];

const REWRITES: Readonly<Record<Terminator["kind"], readonly Rewrite[]>> = {
  br: [["merged-blocks", absorbSuccessor], ["bypassed-blocks", bypassEmptyBlock], SINK],
  condbr: [FOLD, THREAD, FORM_SWITCH, ["merged-conditions", mergeConditions], HOIST, ["selects", formSelects], SINK],
  switch: [
    FOLD,
    ["simplified-switches", simplifySwitch],
    THREAD,
    FORM_SWITCH,
    HOIST,
    ["lookup-tables", formLookupTable],
    SINK,
  ],
  indirectbr: [FOLD],
  invoke: [["dropped-unwind-edges", dropUnwindEdge]],
  unreachable: [["dead-ends", avoidUnreachable]],
  ret: [SINK],
  resume: [SINK],
};

function simplifyBlock(block: Block, simplifier: Simplifier): boolean {
  if (eraseOrphan(block, simplifier)) return true;
  const rewrites = REWRITES[block.terminator.kind];
  for (let i = 0; i < rewrites.length; i++) {
    if (!rewrites[i][1](block, simplifier)) continue;
    simplifier.context.count(rewrites[i][0]);
    return true;
  }
  return false;
}

const settledAt = new WeakMap<IrFunction, number>();

/** Folds, merges, threads and flattens branches, and forms switches and lookup tables. */
export const simplifycfg: FunctionPass<SimplifyOptions> = defineFunctionPass((fn, context) => {
  cutAfterLastCalls(fn);
  if (fn.entry.next === null) return;
  removeUnreachableBlocks(fn);
  do {
    const simplifier = new Simplifier(fn, context, settledAt.get(fn) ?? -1);
    for (let block = simplifier.next(); block !== undefined; block = simplifier.next()) {
      removeTrivialPhis(block, simplifier);
      let changed = false;
      while (block.isAttached && simplifyBlock(block, simplifier)) changed = true;
      if (changed && block.isAttached) simplifier.revisitNeighbours(block);
    }
    // A loop that has lost its way in still has predecessors, so only a search finds it.
  } while (removeUnreachableBlocks(fn) > 0);
  settledAt.set(fn, fn.version);
});
