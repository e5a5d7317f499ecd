// The straight-line vectorizer (superword-level parallelism, after Larsen and Amarasinghe). Stores to adjacent
// addresses are its seeds. Their values are packed for as long as they are computed alike (`packs`), and if that is
// cheaper and no access changes places with one that it may touch (`motion`), one vector store takes their place.
// The terms of a long sum are seeds too (`sums`).
import { type AliasAnalysis, aliases } from "@ordo/analysis";
import {
  type Block,
  Builder,
  defineFunctionPass,
  type FunctionPass,
  type PassContext,
  type StoreInstruction,
  types,
} from "@ordo/core";
import { eraseWithOperands } from "@ordo/transform";
import { avoidsVectors, isLaneType } from "../lanes.ts";
import { lastOfMovable } from "./motion.ts";
import { areAkin, MARGIN_OVER_SCALAR, PackTree } from "./packs.ts";
import { isRootOfSum, packSum } from "./sums.ts";

/** How many runs stay open at once, which bounds the work for each store. */
const MAX_OPEN_RUNS = 8;
const MIN_VECTOR_BITS = 32;

/** The options of `slp-vectorizer`. */
export interface SlpOptions {
  /** Whether to pack whatever can be packed, at any cost. */
  readonly force: boolean;
}

/** Stores of like values at constant distances from the first. */
interface Run {
  readonly stores: StoreInstruction[];
  readonly offsets: number[];
}

/** Constants are left to the back end, which merges their stores. */
function isSeed({ value, isSimple }: StoreInstruction): boolean {
  if (!value.isInstruction() || value.kind === "getelementptr") return false;
  if (!value.isPure && value.kind !== "call" && value.kind !== "load") return false;
  return isSimple && isLaneType(value.type);
}

function seedsOf(block: Block): StoreInstruction[] | undefined {
  let first: StoreInstruction | undefined;
  let seeds: StoreInstruction[] | undefined;
  for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
    if (instruction.kind !== "store" || !isSeed(instruction)) continue;
    if (first === undefined) first = instruction;
    else if (seeds === undefined) seeds = [first, instruction];
    else seeds.push(instruction);
  }
  return seeds;
}

function runsOf(seeds: readonly StoreInstruction[], aliasing: AliasAnalysis): Run[] {
  const runs: Run[] = [];
  for (const store of seeds) {
    let offset: number | undefined;
    let index = runs.length;
    while (offset === undefined && --index >= Math.max(0, runs.length - MAX_OPEN_RUNS)) {
      const { value, pointer } = runs[index].stores[0];
      if (areAkin(value, store.value)) offset = aliasing.distance(pointer, store.pointer);
    }
    if (offset === undefined) runs.push({ stores: [store], offsets: [0] });
    else {
      runs[index].stores.push(store);
      runs[index].offsets.push(offset);
    }
  }
  return runs;
}

function tryToPack(
  stores: readonly StoreInstruction[],
  aliasing: AliasAnalysis,
  context: PassContext<SlpOptions>,
): boolean {
  const { costs } = context;
  const [{ block, pointer, align, accessType }] = stores;
  const tree = new PackTree(
    stores.map(({ value }) => value),
    stores,
    aliasing,
    costs,
  );
  // The back end merges those.
  if (tree.isPlainCopy) return false;
  const vectorCost = tree.vectorCost + costs.operationCost("store", types.vector(accessType, stores.length));
  if (!context.options.force && vectorCost >= MARGIN_OVER_SCALAR * (stores.length + tree.savedCost())) return false;
  const last = lastOfMovable(stores, aliasing);
  if (last === undefined) return false;
  context.count("packed-stores", stores.length);
  context.remark(block.terminator, `packed ${stores.length} stores into one`);
  const builder = new Builder(last);
  builder.store(tree.write(builder), pointer, { align });
  for (const store of stores) eraseWithOperands(store);
  return true;
}

/** Goes up the addresses, and at each tries the widest vector first. */
function packRun({ stores, offsets }: Run, aliasing: AliasAnalysis, context: PassContext<SlpOptions>): void {
  const order = stores.map((_, i) => i).sort((a, b) => offsets[a] - offsets[b]);
  const bits = stores[0].function.module.dataLayout.bitsOf(stores[0].accessType);
  const most = (context.costs.vectorBits || 4 * MIN_VECTOR_BITS) / bits;
  for (let start = 0; start + 1 < order.length; ) {
    let adjacent = 1;
    while (adjacent < most && offsets[order[start + adjacent]] === offsets[order[start]] + (adjacent * bits) / 8)
      adjacent++;
    let lanes = 2 ** Math.floor(Math.log2(adjacent));
    const isPacked = (): boolean =>
      lanes * bits >= MIN_VECTOR_BITS &&
      tryToPack(
        order.slice(start, start + lanes).map((i) => stores[i]),
        aliasing,
        context,
      );
    while (lanes > 1 && !isPacked()) lanes /= 2;
    start += lanes;
  }
}

/** The `slp-vectorizer` pass. */
export const slpVectorizer: FunctionPass<SlpOptions> = defineFunctionPass((fn, context) => {
  if ((context.costs.vectorBits === 0 && !context.options.force) || avoidsVectors(fn)) return;
  let aliasing: AliasAnalysis | undefined;
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    const seeds = seedsOf(block);
    if (seeds !== undefined) {
      aliasing ??= fn.analysis(aliases);
      for (const run of runsOf(seeds, aliasing)) if (run.stores.length > 1) packRun(run, aliasing, context);
    }
    for (let each = block.first, next = each; each !== null; each = next) {
      next = each.next;
      if (!isRootOfSum(each)) continue;
      aliasing ??= fn.analysis(aliases);
      if (packSum(each, aliasing, context.costs, context.options.force)) context.count("packed-sums");
    }
  }
  aliasing?.report(context);
});
