// Simplifying copies of memory, which C++ and Rust make of every value that they move. A copy may read from where its
// source was copied from, become a fill, or vanish because the code before it can write straight into its destination.
import {
  type AliasAnalysis,
  aliases,
  argumentLocation,
  Effect,
  isDereferenceable,
  locationAround,
  type MemoryLocation,
  objectSize,
  ValueFacts,
} from "@ordo/analysis";
import {
  type AllocaInstruction,
  Builder,
  type CallInstruction,
  type DominatorTree,
  defineFunctionPass,
  dominators,
  Flag,
  type FunctionPass,
  type Instruction,
  type IrFunction,
  reversePostorder,
  types,
  type Value,
} from "@ordo/core";
import { isLifetimeMarker } from "@ordo/transform";
import { plainBlockOperation } from "./ranges.ts";

const MAX_STEPS = 100;

/** The instruction that always runs just before, across the start of a block that has one predecessor. */
const predecessorOf = (instruction: Instruction): Instruction | undefined =>
  instruction.previous ?? instruction.block.singlePredecessor?.terminator;

function setPointer(call: CallInstruction, index: number, pointer: Value, align: number): void {
  call.setOperand(index, pointer);
  call.attributes = call.attributes.withParameter(index, call.attributes.parameter(index).with("align", align));
  call.attachments = [];
}

const alignOf = (call: CallInstruction, index: number): number => call.attributes.parameter(index).number("align") || 1;

/** Every instruction that uses the slot or an address within it; `undefined` if an address flows into a phi or select. */
function accessesOf(slot: AllocaInstruction): Instruction[] | undefined {
  const accesses: Instruction[] = [];
  const pointers: Value[] = [slot];
  for (const pointer of pointers) {
    for (let use = pointer.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (user.kind === "getelementptr") pointers.push(user);
      else if (user.kind !== "load" && user.kind !== "store" && !user.isCall()) return undefined;
      else if (accesses.push(user) > MAX_STEPS) return undefined;
    }
  }
  return accesses;
}

class CopySimplifier {
  private readonly fn: IrFunction;
  private readonly tree: DominatorTree;
  private aliasing: AliasAnalysis;

  constructor(fn: IrFunction) {
    this.fn = fn;
    this.tree = fn.analysis(dominators);
    this.aliasing = fn.analysis(aliases);
  }

  /** Simplifies one copy, and names what it did. */
  simplify(copy: CallInstruction): string | undefined {
    const [target, source] = [argumentLocation(copy, 0), argumentLocation(copy, 1)];
    if (this.aliasing.distance(target.pointer, source.pointer) === 0) {
      copy.erase();
      return "copies-removed";
    }
    if (source.size === Number.POSITIVE_INFINITY) return undefined;
    const writer = this.lastWriter(copy, source);
    if (
      writer !== undefined &&
      isLifetimeMarker(writer) &&
      writer.operand(0) === this.aliasing.addressOf(source.pointer).base
    ) {
      copy.erase();
      return "copies-removed";
    }
    const earlier = writer && plainBlockOperation(writer);
    const outcome = earlier && this.readThrough(copy, earlier, source, target);
    return outcome ?? (this.writeInPlace(copy, source.size) ? "temporaries-removed" : undefined);
  }

  private lastWriter(position: Instruction, location: MemoryLocation, limit?: Instruction): Instruction | undefined {
    let instruction = predecessorOf(position);
    for (let steps = 0; instruction !== undefined && instruction !== limit && steps < MAX_STEPS; steps++) {
      if (instruction.mayWriteMemory && (this.aliasing.effectOn(instruction, location) & Effect.Write) !== 0)
        return instruction;
      instruction = predecessorOf(instruction);
    }
    return instruction === limit ? limit : undefined;
  }

  /** Makes a copy take its bytes from where `earlier`, which wrote its source, took them. */
  private readThrough(
    copy: CallInstruction,
    earlier: CallInstruction,
    source: MemoryLocation,
    target: MemoryLocation,
  ): string | undefined {
    const offset = this.aliasing.distance(earlier.operand(0), source.pointer);
    const { size } = argumentLocation(earlier, 0);
    if (offset === undefined || offset < 0 || offset + source.size > size || size === Number.POSITIVE_INFINITY)
      return undefined;
    const builder = new Builder(copy);
    const [to, , length, isVolatile] = copy.arguments;
    if (earlier.intrinsic.startsWith("memset")) {
      if (copy.intrinsic === "memcpy.inline") return undefined;
      const fill = builder.intrinsic("memset", [to, earlier.operand(1), length, isVolatile], types.void, [
        to.type,
        length.type,
      ]);
      setPointer(fill, 0, to, alignOf(copy, 0));
      copy.erase();
      return "copies-to-fills";
    }
    const origin = { pointer: earlier.operand(1), size: offset + source.size, access: undefined };
    if (earlier.intrinsic === "memmove" || origin.pointer.type !== source.pointer.type) return undefined;
    if (this.lastWriter(copy, origin, earlier) !== earlier) return undefined;
    if (this.aliasing.distance(origin.pointer, to) === offset) {
      copy.erase();
      return "copies-removed";
    }
    if (this.aliasing.alias(origin, target) !== "no") return undefined;
    const align = Math.min(alignOf(earlier, 1), offset & -offset || Number.POSITIVE_INFINITY);
    setPointer(copy, 1, builder.offset(origin.pointer, offset, Flag.InBounds), align);
    return "copies-forwarded";
  }

  /**
   * Lets the code that fills a temporary fill the copy's destination instead. The temporary must be used only just
   * before the copy, where nothing else touches the destination, and nobody may see the destination change early.
   */
  private writeInPlace(copy: CallInstruction, size: number): boolean {
    const { aliasing, fn } = this;
    const layout = fn.module.dataLayout;
    const [target, temporary] = copy.arguments;
    if (temporary.kind !== "alloca" || !temporary.isStatic || objectSize(temporary, layout) !== size) return false;
    const { base } = aliasing.addressOf(target);
    const isOwn =
      base.kind === "alloca"
        ? base.isStatic
        : base.kind === "argument" && base.attributes.has("sret") && base.attributes.has("noalias");
    if (!isOwn || base === temporary || target.type !== temporary.type || aliasing.mayEscape(temporary)) return false;
    const accesses = accessesOf(temporary);
    const pending = new Set(accesses?.filter((access) => access !== copy && !isLifetimeMarker(access)));
    if (pending.size === 0 || !isDereferenceable(target, size, 1, layout)) return false;
    // In a loop the temporary could carry bytes from one trip to the next, unless its life begins again.
    const beginning = accesses!.find((access) => access.kind === "call" && access.intrinsic === "lifetime.start");
    if (beginning !== undefined) pending.add(beginning);
    else if (copy.block !== fn.entry) return false;

    const destination =
      base.kind === "alloca" && target === base ? locationAround(base) : { pointer: target, size, access: undefined };
    const earlyStarts: Instruction[] = [];
    let first: Instruction = copy;
    for (let steps = 0; pending.size > 0; steps++) {
      const previous = predecessorOf(first);
      if (previous === undefined || steps >= MAX_STEPS) return false;
      // On a path that leaves before the copy, the destination must be dead.
      const mayLeave = previous.successors.length > 1 || (previous.mayThrow && base.kind !== "alloca");
      const isStart =
        previous.kind === "call" && previous.intrinsic === "lifetime.start" && previous.operand(0) === base;
      if (isStart) earlyStarts.push(previous);
      else if (aliasing.effectOn(previous, destination) !== Effect.None) return false;
      if (
        mayLeave &&
        earlyStarts.length === 0 &&
        !(base.kind === "argument" && previous.successors.length <= 1 && base.attributes.has("dead_on_unwind"))
      )
        return false;
      pending.delete(previous);
      first = previous;
    }
    if (earlyStarts.some((start) => start.block !== first.block) || !this.makeAvailable(target, first)) return false;
    if (new ValueFacts(fn).alignment(target) < temporary.align) {
      if (target.kind !== "alloca") return false;
      target.align = temporary.align;
    }
    const addresses = temporary.users.filter((user) => user.kind === "getelementptr");
    if (addresses.some((address) => !this.tree.isAvailableAt(target, address))) return false;

    for (const start of earlyStarts) start.moveBefore(first);
    for (const access of accesses!) {
      if (access === copy || isLifetimeMarker(access)) access.erase();
      else
        access.attachments = access.attachments.filter(
          ({ name }) => name !== "tbaa" && name !== "noalias" && name !== "alias.scope",
        );
    }
    temporary.replaceWith(target);
    this.aliasing = fn.analysis(aliases);
    return true;
  }

  /** Moves a constant offset from an available pointer up to `position`, if need be. */
  private makeAvailable(pointer: Value, position: Instruction): boolean {
    if (this.tree.isAvailableAt(pointer, position)) return true;
    if (
      pointer.kind !== "getelementptr" ||
      !pointer.operands.every((operand) => this.tree.isAvailableAt(operand, position))
    )
      return false;
    pointer.moveBefore(position);
    return true;
  }
}

/** The pass. */
export const memcpyopt: FunctionPass = defineFunctionPass((fn, context) => {
  let simplifier: CopySimplifier | undefined;
  const order = fn.analysis(reversePostorder);
  for (let i = 0; i < order.length; i++) {
    // Simplifying a copy may erase others, so those of a block are listed first.
    let copies: CallInstruction[] | undefined;
    for (let instruction = order[i].first; instruction !== null; instruction = instruction.next) {
      const copy = instruction.kind === "call" ? plainBlockOperation(instruction, "copy") : undefined;
      if (copy === undefined) continue;
      copies ??= [];
      copies.push(copy);
    }
    if (copies === undefined) continue;
    for (const copy of copies) {
      if (!copy.isAttached) continue;
      simplifier ??= new CopySimplifier(fn);
      const outcome = simplifier.simplify(copy);
      if (outcome !== undefined) context.count(outcome);
    }
  }
});
