// Carries SSA values across suspensions, in the frame.
//
// In the continuation, control enters after each suspension. So a use is separated from its definition by a suspension
// exactly where the definition does not dominate it there. Such a value is stored wherever it is defined, in both
// functions, and loaded at each such use. An address at a constant distance from the frame or a slot is computed again.
import {
  Argument,
  type Block,
  Builder,
  dominators,
  type Instruction,
  type IrFunction,
  isSized,
  stripConstantOffsets,
  types,
  unsupported,
  type Value,
} from "@ordo/core";
import { removeDeadCode, removeUnreachableBlocks, splitEdge } from "@ordo/transform";
import type { Continuation } from "./continuation.ts";
import type { Frame } from "./frame.ts";
import type { Shape } from "./shape.ts";

function recompute(value: Value, builder: Builder): Value | undefined {
  const { base, offset } = stripConstantOffsets(value, builder.module.dataLayout);
  const isAtHand =
    base === builder.function.arguments[0] || (base.kind === "alloca" && base.block === builder.function.entry);
  return isAtHand ? builder.offset(base, offset) : undefined;
}

/** Erases the code that only the ramp runs, with stand-ins for its values, and what only that code needed. */
function dropRampCode({ function: fn, originals }: Continuation): void {
  const tree = fn.analysis(dominators);
  const builder = new Builder(fn.entry.terminator);
  for (const value of fn.instructions) {
    if (!value.hasUses || tree.isReachable(value.block)) continue;
    const standIn = recompute(value, builder) ?? new Argument(fn, value.type);
    if (standIn.kind === "argument" && standIn.index < 0) originals.set(standIn, originals.get(value)!);
    value.replaceAllUsesWith(standIn);
  }
  removeUnreachableBlocks(fn);
  removeDeadCode(fn);
}

/** The first place at which a value exists. */
function placeAfter(value: Instruction): Instruction {
  if (value.kind === "invoke") return splitEdge(value.block, value.normalTarget)!.terminator;
  if (value.isTerminator()) throw unsupported("an output of asm goto that lives across a suspension", value.function);
  if (value.kind !== "phi") return value.next!;
  const first = value.block.firstNonPhi;
  return first.kind === "landingpad" ? first.next! : first;
}

class Spills {
  /** By the value of the ramp. */
  readonly offsets = new Map<Value, number>();
  private readonly frame: Frame;
  private readonly ramp: IrFunction;
  /** What an allocator gives any block, so that no value asks more of it. */
  private readonly mostAlign: number;

  constructor(frame: Frame, ramp: IrFunction) {
    this.frame = frame;
    this.ramp = ramp;
    this.mostAlign = 2 * frame.layout.alignOf(types.ptr);
  }

  private alignOf({ type }: Value): number {
    return Math.min(this.frame.layout.alignOf(type), this.mostAlign);
  }

  load(original: Value, builder: Builder): Value {
    if (original.kind === "alloca")
      throw unsupported("an alloca of varying size that lives across a suspension", this.ramp);
    if (!isSized(original.type)) throw unsupported(`a ${original.type} that lives across a suspension`, this.ramp);
    const align = this.alignOf(original);
    if (!this.offsets.has(original))
      this.offsets.set(original, this.frame.reserve(this.frame.layout.sizeOf(original.type), align));
    return builder.load(original.type, builder.offset(builder.function.arguments[0], this.offsets.get(original)!), {
      align,
    });
  }

  store(value: Value, original: Value, frame: Value, position: Instruction): void {
    const builder = new Builder(position);
    builder.store(value, builder.offset(frame, this.offsets.get(original)!), { align: this.alignOf(value) });
  }
}

/** Makes the continuation valid. */
export function spillAcrossSuspensions(
  { function: ramp, begin }: Shape,
  frame: Frame,
  continuation: Continuation,
): void {
  dropRampCode(continuation);
  const { function: fn, originals } = continuation;
  const spills = new Spills(frame, ramp);
  const tree = fn.analysis(dominators);
  const body = [...fn.instructions];
  for (const user of body) {
    // The entries of a phi for one block must be one value.
    const onEdges = new Map<Block, Value>();
    for (const [index, operand] of user.operands.entries()) {
      const isAvailable = operand.isInstruction()
        ? tree.dominatesUse(operand, user.operandUse(index))
        : operand.kind !== "argument" || operand === fn.arguments[0];
      if (isAvailable) continue;
      const edge = user.kind === "phi" ? user.incomingBlocks[index] : undefined;
      const builder = new Builder(edge?.terminator ?? user);
      const value =
        (edge && onEdges.get(edge)) ??
        recompute(operand, builder) ??
        spills.load(originals.get(operand) ?? operand, builder);
      if (edge !== undefined) onEdges.set(edge, value);
      user.setOperand(index, value);
    }
  }
  for (const value of body) {
    const original = originals.get(value);
    if (original && spills.offsets.has(original)) spills.store(value, original, fn.arguments[0], placeAfter(value));
  }
  const rampTree = ramp.analysis(dominators);
  const isEarly = (value: Value): boolean =>
    !value.isInstruction() ||
    (value.block === begin.block ? value.comesBefore(begin) : !rampTree.dominates(begin.block, value.block));
  const placed = [...spills.offsets.keys()].map((value) => [value, isEarly(value)] as const);
  for (const [value, early] of placed)
    spills.store(value, value, begin, early ? begin.next! : placeAfter(value as Instruction));
}
