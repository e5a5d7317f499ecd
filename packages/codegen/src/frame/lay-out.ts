// Gives every frame object its offset, and turns the addresses of objects into a base register and a displacement.
// The objects with the most uses for their size go nearest the base, where displacements are short. Under a stack
// protector safety comes first: the canary is on top, and below it are the arrays.
import { alignUp } from "@ordo/assembler";
import { unsupported } from "@ordo/core";
import type { Address } from "../machine/address.ts";
import type { Frame, FrameObject, SavedRegister } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { FrameHooks, MachineModel } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import { classOfRegister, NO_REGISTER, physicalRegister, type Register } from "../machine/register.ts";
import { shareSlots } from "./colouring.ts";
import { Exposure, exposureOf } from "./protection.ts";

const LARGEST_FRAME = 2 ** 31 - 2 ** 16;

/** Memory for objects that are never alive together. */
interface Slot {
  readonly objects: readonly FrameObject[];
  readonly size: number;
  readonly align: number;
  readonly density: number;
}

/** Completes `fn.frame`. `written` holds, for each class, the mask of the registers that the body writes. */
export function layOutFrame(fn: MachineFunction, model: MachineModel, written: readonly number[]): void {
  const { frame } = fn;
  const hooks = model.abi.frame;
  const slots = orderedSlots(fn);
  if (frame.isNaked) {
    if (slots.length > 0 || frame.outgoingSize > 0 || frame.usesFramePointer)
      throw unsupported("code that needs a stack frame in a naked function", fn.source);
    frame.size = hooks.returnAddressSize;
    return;
  }
  frame.savedRegisters = chooseSavedRegisters(frame, model, written);
  const savedSize = frame.savedRegisters.reduce(
    (most, { offset }) => Math.max(most, -offset),
    hooks.returnAddressSize + frame.tailCallRoom,
  );

  const needsAlignedStack = frame.makesCalls || frame.hasDynamicSize;
  let alignment = needsAlignedStack || hooks.isAlwaysAligned ? frame.callAlignment : 1;
  frame.dynamicArea.offset = alignUp(frame.outgoingSize, frame.callAlignment);
  let top = frame.hasDynamicSize ? frame.dynamicArea.offset : frame.outgoingSize;
  for (const slot of slots) {
    top = alignUp(top, slot.align);
    for (const object of slot.objects) object.offset = top;
    top += slot.size;
    alignment = Math.max(alignment, slot.align);
  }
  if (top > LARGEST_FRAME) throw unsupported(`a stack frame of ${top} bytes`, fn.source);

  const word = model.registers.classes[classOfRegister(hooks.stackPointer)].size;
  frame.localSize = alignUp(savedSize + top, Math.min(Math.max(alignment, word), frame.entryAlignment)) - savedSize;
  if (!needsAlignedStack && frame.realignment === 0 && frame.localSize <= frame.redZone && frame.outgoingSize === 0) {
    for (const object of frame.objects) if (isPlaced(object)) object.offset -= frame.localSize;
    frame.localSize = 0;
  }
  frame.size = savedSize + frame.localSize;
}

/** Rewrites every address in the frame, once each block's `frameState` is known. */
export function resolveFrameAddresses(fn: MachineFunction, hooks: FrameHooks): void {
  const { blocks, frame } = fn;
  if (frame.objects.length === 1 && !frame.hasDynamicSize) return;
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    for (let at = block.first; at !== null; at = at.next) {
      const { address } = at;
      if (address === null || address.frameObject === null) continue;
      address.resolvedObject = address.frameObject;
      // A tail call reads its operand after the epilogue.
      if (block.frameState === "absent" || at.has(OpcodeTrait.Exit)) resolveWithoutFrame(address, hooks);
      else resolve(address, frame, hooks);
    }
  }
}

function resolveWithoutFrame(address: Address, hooks: FrameHooks): void {
  const { kind, offset } = address.frameObject!;
  if (kind !== "incoming") throw new Error("an instruction outside the frame refers to a local");
  address.frameObject = null;
  address.base = hooks.stackPointer;
  address.displacement += offset + hooks.returnAddressSize;
}

const isPlaced = ({ kind }: FrameObject): boolean => kind === "local" || kind === "spill";

function countUses({ blocks }: MachineFunction): void {
  for (let index = 0; index < blocks.length; index++) {
    for (let at = blocks[index].first; at !== null; at = at.next) {
      const { address } = at;
      if (address !== null && address.frameObject !== null) address.frameObject.useCount++;
    }
  }
}

function chooseSavedRegisters(frame: Frame, model: MachineModel, written: readonly number[]): SavedRegister[] {
  const { classes } = model.registers;
  const hooks = model.abi.frame;
  const registers: Register[] = [];
  if (frame.usesFramePointer) registers.push(hooks.framePointer);
  if ((frame.makesCalls || frame.usesFramePointer) && hooks.linkRegister !== undefined)
    registers.push(hooks.linkRegister);
  const hasRecord = registers.length === 2;
  // Whoever walks the chain of frame pointers expects the return address just above each.
  if (hasRecord) registers.reverse();
  for (let number = 0; number < classes.length; number++) {
    for (let mask = frame.preserved[number] & written[number]; mask !== 0; mask &= mask - 1) {
      const register = physicalRegister(number, 31 - Math.clz32(mask & -mask));
      if (!registers.includes(register)) registers.push(register);
    }
  }
  let offset = -hooks.returnAddressSize - frame.tailCallRoom;
  const saved = registers.map((register) => {
    const { size: whole, preservedSize: size = whole } = classes[classOfRegister(register)];
    offset = -alignUp(size - offset, size);
    return { register, offset };
  });
  return hasRecord ? [saved[1], saved[0], ...saved.slice(2)] : saved;
}

/** The slots of the objects that are still in use, from the stack pointer up. */
function orderedSlots(fn: MachineFunction): Slot[] {
  const { frame } = fn;
  if (!frame.objects.some(isPlaced)) return [];
  countUses(fn);
  const layers: FrameObject[][] = [];
  for (const object of frame.objects) {
    if (!isPlaced(object) || object.useCount === 0) continue;
    const layer = layerOf(object, frame);
    layers[layer] ??= [];
    layers[layer].push(object);
  }
  let ordered: Slot[] = [];
  for (const layer of layers) {
    if (layer === undefined) continue;
    const slots = shareSlots(fn, layer).map(slotOf);
    slots.sort((a, b) => b.density - a.density);
    ordered = ordered.concat(isAtFramePointer(layer[0], frame) ? slots.reverse() : slots);
  }
  return ordered;
}

/** An object lies above all those of a lower layer. */
function layerOf(object: FrameObject, frame: Frame): number {
  if (object.kind === "spill" && frame.hasDynamicSize && frame.realignment > 0) return Exposure.LargeArray + 2;
  if (object === frame.guard) return Exposure.LargeArray + 1;
  return frame.guard === null || object.alloca === null ? Exposure.None : exposureOf(object.alloca);
}

function slotOf(objects: readonly FrameObject[]): Slot {
  let size = 1;
  let align = 1;
  let count = 0;
  for (const object of objects) {
    size = Math.max(size, object.size);
    align = Math.max(align, object.align);
    count += object.useCount;
  }
  return { objects, size, align, density: count / size };
}

/** Whether the offset of a local counts from a stack pointer that has been rounded down. */
export function isRealigned(object: FrameObject, frame: Frame): boolean {
  return frame.realignment > 0 && !isAtFramePointer(object, frame);
}

function isAtFramePointer({ kind }: FrameObject, frame: Frame): boolean {
  if (!frame.usesFramePointer || kind === "dynamic") return false;
  if (frame.prefersStackPointer && !frame.hasDynamicSize && frame.realignment === 0) return false;
  return kind === "incoming" || frame.realignment === 0 || (kind === "spill" && frame.hasDynamicSize);
}

function resolve(address: Address, frame: Frame, hooks: FrameHooks): void {
  const object = address.frameObject!;
  const aboveStackPointer = object.offset + (object.kind === "incoming" ? frame.size : 0);
  address.frameObject = null;
  if (isAtFramePointer(object, frame)) {
    address.base = hooks.framePointer;
    address.displacement += aboveStackPointer - frame.size - frame.savedRegisters[0].offset;
  } else {
    if (address.base === NO_REGISTER) address.base = hooks.stackPointer;
    address.displacement += aboveStackPointer;
  }
}
