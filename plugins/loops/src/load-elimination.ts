// A load of what the iteration before stored, as in `a[i] = a[i - 1] + x`, becomes a phi. That takes the trip through
// memory out of the loop's longest chain of dependences.
import {
  aliases,
  Effect,
  type Expression,
  everyInstruction,
  type Loop,
  type ScalarEvolution,
  scalarEvolution,
} from "@ordo/analysis";
import {
  Builder,
  defineFunctionPass,
  type FunctionPass,
  type LoadInstruction,
  type StoreInstruction,
  type Value,
} from "@ordo/core";
import { addPhi, canExpand, Expander, removeDeadCode } from "@ordo/transform";
import { certainInstructions } from "./licm/execution.ts";
import { LoopMemory, sweptBy } from "./licm/memory.ts";
import { loopsOf } from "./rounds.ts";

const MAX_BLOCKS = 8;
const MAX_WRITERS = 4;
const MAX_CHAIN = 5;

/** Forwarding shortens a chain only if the stored value is computed from what is loaded. */
function dependsOnLoad(value: Value, depth: number): boolean {
  if (!value.isInstruction() || value.kind === "load") return value.kind === "load";
  if (depth === 0) return true;
  for (let i = 0; value.kind !== "phi" && i < value.operandCount; i++)
    if (dependsOnLoad(value.operand(i), depth - 1)) return true;
  return false;
}

/** Whether the store writes, in each iteration, exactly what the load reads in the next, and nothing that it reads in this. */
function feeds(
  store: StoreInstruction,
  load: LoadInstruction,
  address: Expression,
  evolution: ScalarEvolution,
): boolean {
  if (!load.isSimple || load.type !== store.accessType) return false;
  return evolution.constantDifference(address, evolution.of(load.pointer)) === address.step.small;
}

function forwardStore(
  store: StoreInstruction,
  loop: Loop,
  memory: LoopMemory,
  evolution: ScalarEvolution,
  expander: Expander,
): boolean {
  const address = evolution.of(store.pointer);
  const size = evolution.layout.storeSizeOf(store.accessType);
  if (address.loop !== loop || !(Math.abs(address.step.small) >= size) || !canExpand(address)) return false;
  const load = memory.accesses.readers.find((each) => each.kind === "load" && feeds(store, each, address, evolution));
  if (load?.kind !== "load" || memory.affects(memory.accesses.writers, sweptBy(load), Effect.Write, new Set([store])))
    return false;
  // The first iteration's value is loaded before the loop, which must not trap where the loop would not.
  if (!certainInstructions(loop, evolution.forest, evolution.tree).has(load)) return false;
  const entry = loop.preheader!.terminator;
  const first = expander.expand(evolution.subtract(address.start, address.step), entry);
  const phi = addPhi(loop.header, store.accessType, "forwarded");
  phi.addIncoming(new Builder(entry).load(phi.type, first, { align: load.align }), entry.block);
  phi.addIncoming(store.value, loop.latch!);
  load.replaceAllUsesWith(phi);
  return true;
}

/** The `loop-load-elim` pass. */
export const loopLoadElim: FunctionPass = defineFunctionPass((fn, context) => {
  const forest = loopsOf(fn);
  if (forest === undefined) return;
  const { version } = fn;
  const evolution = fn.analysis(scalarEvolution);
  const expander = new Expander(evolution);
  for (const loop of forest.all) {
    const { latch } = loop;
    if (loop.height > 0 || loop.blockCount > MAX_BLOCKS || latch === undefined || loop.preheader === undefined)
      continue;
    if (everyInstruction(loop, (each) => each.kind !== "store" || !dependsOnLoad(each.value, MAX_CHAIN))) continue;
    const memory = new LoopMemory(loop, fn.analysis(aliases));
    if (memory.accesses.writers.length > MAX_WRITERS || memory.accesses.readers.length === 0) continue;
    for (const store of memory.accesses.writers.slice()) {
      if (store.kind !== "store" || !store.isSimple || !evolution.tree.dominates(store.block, latch)) continue;
      if (forwardStore(store, loop, memory, evolution, expander)) context.count("forwarded");
    }
  }
  if (fn.version !== version) removeDeadCode(fn);
});
