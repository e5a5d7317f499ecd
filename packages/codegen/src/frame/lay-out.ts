// Gives every frame object its offset, and turns the addresses of objects into a base register and a displacement.
// The objects with the most uses for their size go nearest the base, where displacements are short.
import { unsupported } from "@ordo/core";
import type { Address } from "../machine/address.ts";
import type { Frame, FrameObject, SavedRegister } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { FrameHooks, MachineModel } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import { classOfRegister, physicalRegister, type Register } from "../machine/register.ts";
import { shareSlots } from "./colouring.ts";

const LARGEST_FRAME = 2 ** 31 - 2 ** 16;

/** Memory for objects that are never alive together. */
interface Slot {
  readonly objects: readonly FrameObject[];
  readonly size: number;
  readonly align: number;
  readonly density: number;
}

const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

/** Completes `fn.frame`. `written` holds, for each class, the mask of the registers that the body writes. */
export function layOutFrame(fn: MachineFunction, model: MachineModel, written: readonly number[]): void {
  const { frame } = fn;
  const hooks = model.frame;
  frame.savedRegisters = chooseSavedRegisters(frame, model, written);
  const savedSize = -(frame.savedRegisters.at(-1)?.offset ?? -hooks.returnAddressSize);

  const needsAlignedStack = frame.makesCalls || frame.hasDynamicSize;
  let alignment = needsAlignedStack ? hooks.stackAlignment : 1;
  frame.dynamicArea.offset = roundUp(frame.outgoingSize, hooks.stackAlignment);
  let top = frame.hasDynamicSize ? frame.dynamicArea.offset : frame.outgoingSize;
  for (const slot of orderedSlots(fn)) {
    top = roundUp(top, slot.align);
    for (const object of slot.objects) object.offset = top;
    top += slot.size;
    alignment = Math.max(alignment, slot.align);
  }
  if (top > LARGEST_FRAME) throw unsupported(`a stack frame of ${top} bytes`, fn.source);

  const word = model.registers.classes[classOfRegister(hooks.stackPointer)].size;
  frame.localSize = roundUp(savedSize + top, Math.min(Math.max(alignment, word), hooks.stackAlignment)) - savedSize;
  if (!needsAlignedStack && frame.realignment === 0 && fitsRedZone(fn, hooks)) {
    for (const object of frame.objects) if (object.kind === "local") object.offset -= frame.localSize;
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

function fitsRedZone(fn: MachineFunction, hooks: FrameHooks): boolean {
  return fn.frame.localSize <= hooks.redZone && fn.frame.outgoingSize === 0 && !fn.source.hasAttribute("noredzone");
}

/** By frame object: how many addresses name it. */
function countUses({ blocks, frame }: MachineFunction): number[] {
  const uses = frame.objects.map(() => 0);
  for (let index = 0; index < blocks.length; index++) {
    for (let at = blocks[index].first; at !== null; at = at.next) {
      const { address } = at;
      if (address !== null && address.frameObject !== null) uses[address.frameObject.id]++;
    }
  }
  return uses;
}

function chooseSavedRegisters(frame: Frame, model: MachineModel, written: readonly number[]): SavedRegister[] {
  const { classes } = model.registers;
  const hooks = model.frame;
  const registers: Register[] = [];
  if (frame.usesFramePointer) registers.push(hooks.framePointer);
  if (frame.makesCalls && hooks.linkRegister !== undefined) registers.push(hooks.linkRegister);
  if (frame.usesBasePointer) registers.push(hooks.basePointer);
  for (let number = 0; number < classes.length; number++) {
    for (let mask = classes[number].calleeSaved & written[number]; mask !== 0; mask &= mask - 1) {
      const register = physicalRegister(number, 31 - Math.clz32(mask & -mask));
      if (!registers.includes(register)) registers.push(register);
    }
  }
  let offset = -hooks.returnAddressSize;
  return registers.map((register) => {
    offset -= classes[classOfRegister(register)].size;
    return { register, offset };
  });
}

/** The slots of the locals that are still in use, from the stack pointer up. */
function orderedSlots(fn: MachineFunction): Slot[] {
  const { frame } = fn;
  if (!frame.objects.some((object) => object.kind === "local")) return [];
  const uses = countUses(fn);
  const locals = frame.objects.filter((object) => object.kind === "local" && uses[object.id] > 0);
  const slots = shareSlots(fn, locals).map((objects): Slot => {
    let size = 1;
    let align = 1;
    let count = 0;
    for (const object of objects) {
      size = Math.max(size, object.size);
      align = Math.max(align, object.align);
      count += uses[object.id];
    }
    return { objects, size, align, density: count / size };
  });
  slots.sort((a, b) => b.density - a.density);
  if (localsUseFramePointer(frame)) slots.reverse();
  const guard = frame.guard === null ? -1 : slots.findIndex((slot) => slot.objects[0] === frame.guard);
  if (guard >= 0) slots.push(...slots.splice(guard, 1));
  return slots;
}

function localsUseFramePointer(frame: Frame): boolean {
  return frame.usesFramePointer && frame.realignment === 0;
}

function resolve(address: Address, frame: Frame, hooks: FrameHooks): void {
  const { kind, offset } = address.frameObject!;
  address.frameObject = null;
  if (kind === "incoming" ? frame.usesFramePointer : kind === "local" && localsUseFramePointer(frame)) {
    address.base = hooks.framePointer;
    address.displacement += offset - frame.savedRegisters[0].offset - (kind === "local" ? frame.size : 0);
  } else {
    address.base = kind === "local" && frame.usesBasePointer ? hooks.basePointer : hooks.stackPointer;
    address.displacement += offset + (kind === "incoming" ? frame.size : 0);
  }
}
