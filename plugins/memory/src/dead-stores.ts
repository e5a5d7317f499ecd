// Dead store elimination. A write is dead if, on every path from it, all its bytes are written again or its object
// ends before anything may read them. Each write is followed forwards for a bounded number of memory operations, which
// keeps the pass linear.
//
// The function is walked backwards. A write that no later one names, to memory that outlives the function, costs no search.
import {
  type AliasAnalysis,
  aliases,
  computesAddress,
  Effect,
  Footprint,
  isLocalObject,
  type MemoryLocation,
  type Timing,
} from "@ordo/analysis";
import {
  type Block,
  Builder,
  type CallInstruction,
  constants,
  defineFunctionPass,
  Flag,
  type FunctionPass,
  type Instruction,
  reversePostorder,
  type StoreInstruction,
  type Value,
} from "@ordo/core";
import { eraseIfDead } from "@ordo/transform";
import { ByteRanges, writtenLocation } from "./ranges.ts";

const MAX_STEPS = 80;
/** A trimmed fill keeps this granularity, and so its alignment and its wide stores. */
const TRIM_STEP = 16;

/** The search for what becomes of one write's bytes. */
class Fate {
  /** The bytes that the rest of the write's own block overwrites before anything reads the location. */
  overwrittenAtOnce = ByteRanges.empty;
  private readonly aliasing: AliasAnalysis;
  private readonly location: MemoryLocation;
  private readonly object: Value | undefined;
  /** Whether nobody can see the memory once the function has returned or unwound. */
  private readonly endsWithFunction: boolean;
  private steps = 0;

  constructor(aliasing: AliasAnalysis, location: MemoryLocation, object: Value | undefined, endsWithFunction: boolean) {
    this.aliasing = aliasing;
    this.location = location;
    this.object = object;
    this.endsWithFunction = endsWithFunction;
  }

  isDead(write: Instruction): boolean {
    const covered = this.follow(write.next, ByteRanges.empty, true);
    if (typeof covered === "boolean") return covered;
    const address = this.aliasing.addressOf(this.location.pointer);
    // Later blocks all start from what the first has covered, so that each is visited once.
    const blocks: Block[] = [write.block];
    for (let i = 0; i < blocks.length; i++) {
      const { successors } = blocks[i];
      for (let j = 0; j < successors.length; j++) {
        const block = successors[j];
        // Coming round to the write again, its address and the others' may have changed.
        if (block === write.block || computesAddress(block, address)) return false;
        const outcome = blocks.includes(block) || this.follow(block.first, covered, false);
        if (outcome === false) return false;
        if (outcome !== true) blocks.push(block);
      }
    }
    return true;
  }

  /** True if the bytes die in the rest of a block, false if they may be read, and otherwise those that are overwritten. */
  private follow(first: Instruction | null, initial: ByteRanges, isHome: boolean): ByteRanges | boolean {
    const { aliasing, location } = this;
    // The address stays the same along every path that is followed, but a scope may begin anew in another block.
    const timing: Timing = isHome ? "same-iteration" : "any-scopes";
    let covered = initial;
    for (let event = first; event !== null; event = event.next) {
      if (event.isPure || event.kind === "phi") continue;
      if (++this.steps > MAX_STEPS) return false;
      if (event.kind === "br" || event.kind === "condbr") break;
      if (event.kind === "ret") return this.endsWithFunction;
      if (event.kind === "call" && event.intrinsic.startsWith("lifetime.")) {
        if (event.operand(0) === this.object) return true;
        continue;
      }
      if (event.kind !== "store" || !event.isSimple) {
        if (event.mayReadMemory && (aliasing.effectOn(event, location, timing) & Effect.Read) !== 0) return false;
        if (event.kind === "load") continue;
        if (!this.endsWithFunction && event.mayThrow) return false;
        // A program that stops here may be looked at from outside.
        if (!event.willReturn && !aliasing.isPrivate(location.pointer)) return false;
      }
      const written = writtenLocation(event);
      const start =
        written && written.size < Number.POSITIVE_INFINITY
          ? aliasing.distance(location.pointer, written.pointer)
          : undefined;
      if (start === undefined || start >= location.size || start + written!.size <= 0) continue;
      if (start <= 0 && start + written!.size >= location.size) return true;
      covered = covered.with(start, start + written!.size);
      if (covered.reachFrom(0) >= location.size) return true;
      if (isHome) this.overwrittenAtOnce = covered;
    }
    return covered;
  }
}

/** Whether nobody can see the object once the function has returned or unwound. */
function endsWithFunction(object: Value, aliasing: AliasAnalysis): boolean {
  if (object.kind === "alloca") return true;
  if (object.kind === "argument") return object.attributes.has("byval");
  return isLocalObject(object) && !aliasing.mayEscape(object);
}

/** Whether a store only puts back what a load, shortly before it, found there. */
function storesWhatIsThere(store: StoreInstruction, location: MemoryLocation, aliasing: AliasAnalysis): boolean {
  const { value } = store;
  if (value.kind !== "load" || !value.isSimple || value.block !== store.block) return false;
  if (aliasing.distance(value.pointer, store.pointer) !== 0) return false;
  let between = value.next!;
  for (let steps = 0; between !== store && steps < MAX_STEPS; steps++) {
    if (between.mayWriteMemory && (aliasing.effectOn(between, location) & Effect.Write) !== 0) return false;
    between = between.next!;
  }
  return between === store;
}

/** Shortens a fill whose first or last bytes are overwritten. Returns whether it did. */
function trim(fill: CallInstruction, size: number, overwritten: ByteRanges): boolean {
  const start = Math.floor(overwritten.reachFrom(0) / TRIM_STEP) * TRIM_STEP;
  const end = Math.min(size, Math.ceil(overwritten.reachBackFrom(size) / TRIM_STEP) * TRIM_STEP);
  const attributes = fill.attributes.parameter(0);
  if (end - start >= size || end <= start || attributes.number("align") > TRIM_STEP) return false;
  fill.setOperand(0, new Builder(fill).offset(fill.operand(0), start, Flag.InBounds));
  fill.setOperand(2, constants.int(fill.operand(2).type, end - start));
  fill.attributes = fill.attributes.withParameter(0, attributes.without("dereferenceable", "dereferenceable_or_null"));
  return true;
}

/** The pass. */
export const dse: FunctionPass = defineFunctionPass((fn, context) => {
  const aliasing = fn.analysis(aliases);
  const writtenLater = new Footprint();
  const dead: Instruction[] = [];
  const examine = (write: Instruction, location: MemoryLocation): void => {
    const { pointer, size } = location;
    const address = aliasing.addressOf(pointer);
    const isBounded = size < Number.POSITIVE_INFINITY;
    const mayBeOverwritten = isBounded && (writtenLater.add(address, size) || write.kind === "call");
    const objects = mayBeOverwritten || address.base.kind !== "load" ? aliasing.objectsOf(pointer) : undefined;
    const object = objects?.length === 1 ? objects[0] : undefined;
    const isLocal = object !== undefined && endsWithFunction(object, aliasing);
    const fate = mayBeOverwritten || isLocal ? new Fate(aliasing, location, object, isLocal) : undefined;
    if ((write.kind === "store" && storesWhatIsThere(write, location, aliasing)) || fate?.isDead(write)) {
      write.erase();
      dead.push(write);
    } else if (write.kind === "call" && write.intrinsic === "memset" && isBounded) {
      if (trim(write, size, fate!.overwrittenAtOnce)) context.count("fills-trimmed");
    }
  };
  const order = fn.analysis(reversePostorder);
  for (let i = order.length - 1; i >= 0; i--) {
    for (let write = order[i].last, previous: Instruction | null; write !== null; write = previous) {
      previous = write.previous;
      const location = write.kind === "store" || write.kind === "call" ? writtenLocation(write) : undefined;
      if (location !== undefined) examine(write, location);
    }
  }
  // Operands go last, since the addresses that alias analysis remembers mention them.
  for (const write of dead) for (const operand of write.operands) eraseIfDead(operand);
  if (dead.length > 0) context.count("writes-removed", dead.length);
  aliasing.report(context);
});
