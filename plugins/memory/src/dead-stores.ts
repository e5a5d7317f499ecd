// Dead store elimination. A write is dead if, on every path from it, all its bytes are written again or its object
// ends before anything may read them. Each write is followed forwards for a bounded number of memory operations, which
// keeps the pass linear.
import { type AliasAnalysis, aliases, Effect, isLocalObject, type MemoryLocation } from "@ordo/analysis";
import {
  type Block,
  BlockMap,
  Builder,
  type CallInstruction,
  constants,
  defineFunctionPass,
  Flag,
  type FunctionPass,
  type Instruction,
  type IrFunction,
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
  private readonly events: BlockMap<Instruction[]>;
  private readonly location: MemoryLocation;
  private readonly object: Value | undefined;
  /** Whether nobody can see the memory once the function has returned or unwound. */
  private readonly endsWithFunction: boolean;
  private steps = 0;

  constructor(aliasing: AliasAnalysis, events: BlockMap<Instruction[]>, location: MemoryLocation) {
    const objects = aliasing.objectsOf(location.pointer);
    const object = objects?.length === 1 ? objects[0] : undefined;
    this.aliasing = aliasing;
    this.events = events;
    this.location = location;
    this.object = object;
    this.endsWithFunction =
      object !== undefined &&
      (object.kind === "alloca" ||
        (object.kind === "argument"
          ? object.attributes.has("byval")
          : isLocalObject(object) && !aliasing.mayEscape(object)));
  }

  /** Whether the write, which is event `index` of `home`, is dead. */
  isDead(home: Block, index: number): boolean {
    const covered = this.follow(home, index + 1, ByteRanges.empty, true);
    if (typeof covered === "boolean") return covered;
    // Later blocks all start from what the first has covered, so that each is visited once.
    const blocks = new Set(home.successors);
    for (const block of blocks) {
      // Coming round to the write again, its address and the others' may have changed.
      if (block === home || this.computesAddress(block)) return false;
      const outcome = this.follow(block, 0, covered, false);
      if (outcome === false) return false;
      if (outcome !== true) for (const successor of block.successors) blocks.add(successor);
    }
    return true;
  }

  private computesAddress(block: Block): boolean {
    const { base, terms } = this.aliasing.addressOf(this.location.pointer);
    const isHere = (value: Value): boolean => value.isInstruction() && value.block === block;
    return isHere(base) || terms.some(({ index }) => isHere(index));
  }

  /** True if the bytes die in the block, false if they may be read, and otherwise those that are overwritten. */
  private follow(block: Block, first: number, initial: ByteRanges, isHome: boolean): ByteRanges | boolean {
    const { aliasing, location } = this;
    const events = this.events.get(block)!;
    const timing = isHome ? "same-iteration" : "any-iterations";
    let covered = initial;
    for (let i = first; i < events.length; i++) {
      const event = events[i];
      if (++this.steps > MAX_STEPS) return false;
      if (!event.isAttached) continue;
      if (event.kind === "call" && event.intrinsic.startsWith("lifetime.")) {
        if (event.operand(0) === this.object) return true;
        continue;
      }
      if (event.kind === "ret") return this.endsWithFunction;
      if (event.mayThrow && !this.endsWithFunction) return false;
      if (event.mayReadMemory && this.isRead(event, timing)) return false;
      // A program that stops here may be looked at from outside.
      if (!event.willReturn && !aliasing.isPrivate(location.pointer)) return false;
      const written = writtenLocation(event);
      const start =
        written && written.size < Number.POSITIVE_INFINITY
          ? aliasing.distance(location.pointer, written.pointer)
          : undefined;
      if (start === undefined || start >= location.size || start + written!.size <= 0) continue;
      covered = covered.with(start, start + written!.size);
      if (covered.reachFrom(0) >= location.size) return true;
      if (isHome) this.overwrittenAtOnce = covered;
    }
    return covered;
  }

  /** The address stays the same along every path that is followed, but a scope may begin anew in another block. */
  private isRead(event: Instruction, timing: "same-iteration" | "any-iterations"): boolean {
    const { aliasing, location } = this;
    const hasScopes =
      timing === "any-iterations" &&
      location.access!.attachments.some(({ name }) => name === "noalias" || name === "alias.scope");
    return (aliasing.effectOn(event, location, hasScopes ? timing : "same-iteration") & Effect.Read) !== 0;
  }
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

function eventsOf(fn: IrFunction): BlockMap<Instruction[]> {
  const events = new BlockMap<Instruction[]>(fn);
  for (const block of fn.blocks) {
    const list: Instruction[] = [];
    for (let each = block.first; each !== null; each = each.next) {
      if (each.mayReadMemory || each.hasSideEffects) list.push(each);
    }
    events.set(block, list);
  }
  return events;
}

/** The pass. */
export const dse: FunctionPass = defineFunctionPass((fn, context) => {
  const aliasing = fn.analysis(aliases);
  const events = eventsOf(fn);
  const dead: Instruction[] = [];
  for (const block of fn.blocks) {
    events.get(block)!.forEach((event, index) => {
      const location = writtenLocation(event);
      if (location === undefined) return;
      const fate = new Fate(aliasing, events, location);
      const isNoOp = event.kind === "store" && storesWhatIsThere(event, location, aliasing);
      if (isNoOp || fate.isDead(block, index)) {
        event.erase();
        dead.push(event);
      } else if (event.kind === "call" && event.intrinsic === "memset" && location.size < Number.POSITIVE_INFINITY) {
        if (trim(event, location.size, fate.overwrittenAtOnce)) context.count("fills-trimmed");
      }
    });
  }
  // Operands go last, since the addresses that alias analysis remembers mention them.
  for (const write of dead) for (const operand of write.operands) eraseIfDead(operand);
  if (dead.length > 0) context.count("writes-removed", dead.length);
  aliasing.report(context);
});
