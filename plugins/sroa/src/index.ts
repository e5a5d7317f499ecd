// Scalar replacement of aggregates: split each stack slot by how it is accessed, then promote the parts.
//
// Splitting one slot turns a copy into loads and stores of the slot at its other end, which is then looked at again.
// Promoting may free the address of a slot that was stored in another, so rounds repeat until none promotes anything.
import {
  type AllocaInstruction,
  type DataLayout,
  defineFunctionPass,
  type FunctionPass,
  type IrFunction,
  isAggregate,
  type PassContext,
  stripConstantOffsets,
} from "@ordo/core";
import { isPromotable, promoteSlots, removeUnreachableBlocks } from "@ordo/transform";
import { splitAggregateAccess } from "./aggregates.ts";
import { unfoldChoices } from "./choices.ts";
import { replaceByConstant } from "./constant-copies.ts";
import { unfoldIndex } from "./indices.ts";
import { partition } from "./partition.ts";
import { rewriteSlot } from "./rewrite.ts";
import { findUses, plainlyEscapes, type SlotUses } from "./slices.ts";

/** The most pieces that the transfers of one slot may turn into. */
const MAX_PIECES = 8192;

function staticSlots(fn: IrFunction): AllocaInstruction[] {
  const slots: AllocaInstruction[] = [];
  for (let instruction = fn.entry.first; instruction !== null; instruction = instruction.next) {
    if (instruction.kind === "alloca" && instruction.count.kind === "int") slots.push(instruction);
  }
  return slots;
}

/** The uses of a slot, once all are scalar accesses and transfers. */
function scalarUses(slot: AllocaInstruction, size: number, layout: DataLayout): SlotUses | undefined {
  let uses = findUses(slot, size, layout);
  if (uses !== undefined && uses.chosenSteps.length > 0) {
    for (const step of uses.chosenSteps) unfoldIndex(step, layout);
    uses = findUses(slot, size, layout);
  }
  if (uses !== undefined && uses.choices.length > 0)
    uses = unfoldChoices(uses.choices, layout) ? findUses(slot, size, layout) : undefined;
  if (uses === undefined || uses.isCompared || uses.choices.length + uses.chosenSteps.length > 0) return undefined;
  if (!uses.hasAggregateAccess) return uses;
  const isSplit = uses.accesses.every(
    ({ instruction }) => !isAggregate(instruction.accessType) || splitAggregateAccess(instruction, layout),
  );
  return isSplit ? findUses(slot, size, layout) : undefined;
}

const isScalarSlot = (slot: AllocaInstruction): boolean => !isAggregate(slot.allocatedType) && isPromotable(slot);

/** Splits slots until none can be split further, and adds to `promotable` those that can then be promoted. */
function splitSlots(
  slots: readonly AllocaInstruction[],
  promotable: AllocaInstruction[],
  layout: DataLayout,
  context: PassContext,
): void {
  const waiting = new Set(slots);
  const postponed = new Set<AllocaInstruction>();
  for (const slot of waiting) {
    waiting.delete(slot);
    if (!slot.isAttached) continue;
    const size = slot.count.kind === "int" ? layout.sizeOf(slot.allocatedType) * slot.count.small : 0;
    const uses = size > 0 ? scalarUses(slot, size, layout) : undefined;
    if (uses === undefined) {
      if (replaceByConstant(slot, size, layout)) context.count("constant-copies");
      continue;
    }
    // A slot that is only copied learns its members from its neighbours, so they go first.
    if (uses.accesses.length === 0 && waiting.size > 0 && !postponed.has(slot)) {
      postponed.add(slot);
      waiting.add(slot);
      continue;
    }
    const parts = partition(uses, slot.allocatedType, size, layout);
    const isUnchanged = parts.length === 1 && parts[0].isLive && parts[0].type === undefined;
    if (isUnchanged || parts.length * (uses.transfers.length + uses.markers.length) > MAX_PIECES) continue;
    for (const { instruction, direction } of uses.transfers) {
      const { base } = stripConstantOffsets(instruction.operand(direction === "out" ? 0 : 1), layout);
      if (base.kind === "alloca" && base.isStatic) waiting.add(base);
    }
    for (const made of rewriteSlot(slot, uses, parts)) if (!isAggregate(made.allocatedType)) promotable.push(made);
    context.count("split");
  }
}

/** Splits stack slots into scalars and promotes them to SSA values. */
export const sroa: FunctionPass = defineFunctionPass((fn, context) => {
  for (let slots = staticSlots(fn); slots.length > 0; slots = staticSlots(fn)) {
    removeUnreachableBlocks(fn);
    const promotable: AllocaInstruction[] = [];
    const splittable: AllocaInstruction[] = [];
    for (let i = 0; i < slots.length; i++) {
      if (isScalarSlot(slots[i])) promotable.push(slots[i]);
      else if (!plainlyEscapes(slots[i])) splittable.push(slots[i]);
    }
    if (splittable.length > 0) splitSlots(splittable, promotable, fn.module.dataLayout, context);
    const promoted = promoteSlots(fn, promotable);
    if (promoted === 0) return;
    context.count("promoted", promoted);
  }
});
