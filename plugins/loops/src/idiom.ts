// Stores that fill or copy consecutive memory become one `memset` or `memcpy` before the loop. The loop stays, for
// `loop-deletion` to remove if that was all it did.
import {
  aliases,
  alwaysReachesItsBranches,
  Effect,
  type Expression,
  type Loop,
  type ScalarEvolution,
  scalarEvolution,
} from "@ordo/analysis";
import {
  Builder,
  constants,
  defineFunctionPass,
  type FunctionPass,
  type IrFunction,
  isZero,
  type LoadInstruction,
  type StoreInstruction,
  types,
  type Value,
} from "@ordo/core";
import { allowsBuiltin, canExpand, Expander, removeDeadCode } from "@ordo/transform";
import { countBitsAtOnce } from "./bit-counts.ts";
import { rewriteExitValues } from "./indvars/exit-values.ts";
import { LoopMemory, sweptBy } from "./licm/memory.ts";
import { loopsOf } from "./rounds.ts";

/** A loop that cannot run more often than this is faster than a call. */
const MIN_BACKEDGES = 8n;
/** How many stores of one loop are tried. */
const MAX_STORES = 8;

type Access = LoadInstruction | StoreInstruction;

/** The byte that every byte of a value equals. */
function repeatedByte(value: Value): Value | undefined {
  if (value.type === types.i8) return value;
  if (isZero(value)) return constants.int(types.i8, 0);
  if (value.kind !== "int") return undefined;
  const byte = value.value & 0xffn;
  return (((1n << BigInt(value.type.bits)) - 1n) / 0xffn) * byte === value.value
    ? constants.int(types.i8, byte)
    : undefined;
}

/** Finds the block operations of one loop. */
class IdiomFinder {
  private readonly loop: Loop;
  private readonly evolution: ScalarEvolution;
  private readonly expander: Expander;

  constructor(loop: Loop, evolution: ScalarEvolution, expander: Expander) {
    this.loop = loop;
    this.evolution = evolution;
    this.expander = expander;
  }

  /** The address of an access that moves by its own size, leaving no gap. */
  private sweep(access: Access): Expression | undefined {
    const { evolution, loop } = this;
    const address = evolution.of(access.pointer);
    const isDense =
      address.loop === loop && 8 * Math.abs(address.step.small) === evolution.layout.bitsOf(access.accessType);
    return isDense && access.isSimple && access.pointer.type === types.ptr && canExpand(address) ? address : undefined;
  }

  /** Replaces the store, and returns the name of what replaces it. */
  replace(store: StoreInstruction): string | undefined {
    const { evolution, loop } = this;
    const { value } = store;
    const byte = loop.isInvariant(value) ? repeatedByte(value) : undefined;
    const load = value.kind === "load" && value.hasOneUse && loop.contains(value.block) ? value : undefined;
    const target = byte === undefined && load === undefined ? undefined : this.sweep(store);
    const source = target && load && this.sweep(load);
    if (target === undefined || (byte === undefined && source?.step !== target.step)) return undefined;
    const count = evolution.backedgeCount(loop);
    if (count === undefined || count.type.bits > target.step.type.bits || !canExpand(count)) return undefined;
    if (evolution.maximumBackedgeCount(loop)! < MIN_BACKEDGES || !alwaysReachesItsBranches(loop)) return undefined;
    const memory = new LoopMemory(loop, loop.header.function.analysis(aliases));
    const itself = new Set([store]);
    if (memory.affects(memory.accesses.writers, sweptBy(store), Effect.Both, itself)) return undefined;
    if (memory.affects(memory.accesses.readers, sweptBy(store), Effect.Both)) return undefined;
    if (load !== undefined && memory.mayWrite(sweptBy(load))) return undefined;

    const position = loop.preheader!.terminator;
    const lowest = (address: Expression): Value =>
      this.expander.expand(address.step.small > 0 ? address.start : evolution.atIteration(address, count), position);
    const bytes = evolution.scale(evolution.tripCount(loop, target.step.type)!, Math.abs(target.step.small));
    const operands = [lowest(target), byte ?? lowest(source!), this.expander.expand(bytes, position), constants.false];
    const name = byte === undefined ? "memcpy" : "memset";
    const overloads = byte === undefined ? [types.ptr, types.ptr, bytes.type] : [types.ptr, bytes.type];
    new Builder(position).intrinsic(name, operands, types.void, overloads).location = store.location;
    store.erase();
    return name;
  }
}

/** The library's own routines must not become calls of themselves. */
function mayCallLibrary(fn: IrFunction): boolean {
  return (
    allowsBuiltin(fn, "memset") && allowsBuiltin(fn, "memcpy") && !["memset", "memcpy", "memmove"].includes(fn.name)
  );
}

/** The `loop-idiom` pass. */
export const loopIdiom: FunctionPass = defineFunctionPass((fn, context) => {
  const forest = loopsOf(fn);
  if (forest === undefined) return;
  const { version } = fn;
  const evolution = fn.analysis(scalarEvolution);
  const expander = new Expander(evolution);
  for (const loop of forest.all) {
    const { latch } = loop;
    if (
      loop.height > 0 ||
      loop.preheader === undefined ||
      loop.exitingBlocks.length !== 1 ||
      loop.exitingBlocks[0] !== latch
    )
      continue;
    const counted = countBitsAtOnce(loop, evolution, expander, context.costs);
    if (counted !== undefined) context.count(counted);
    if (counted !== undefined || !mayCallLibrary(fn)) continue;

    const finder = new IdiomFinder(loop, evolution, expander);
    const before = fn.version;
    let tries = 0;
    for (const block of loop.blocks) {
      if (!evolution.tree.dominates(block, latch)) continue;
      for (let store = block.first; store !== null; store = store.next) {
        if (store.kind !== "store" || !(store.value.kind === "load" || loop.isInvariant(store.value))) continue;
        if (++tries > MAX_STORES) break;
        const name = finder.replace(store);
        if (name !== undefined) context.count(name);
      }
    }
    if (fn.version !== before) rewriteExitValues(loop, evolution, expander);
  }
  if (fn.version !== version) removeDeadCode(fn);
});
