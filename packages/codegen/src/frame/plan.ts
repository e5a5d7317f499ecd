// Decides, before allocation, which registers the frame needs for itself.
import type { MachineFunction } from "../machine/function.ts";
import type { FrameHooks } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import type { Register } from "../machine/register.ts";

/** Settles realignment and the frame and base pointers, and returns the registers that this takes. */
export function planFrame(fn: MachineFunction, hooks: FrameHooks): Register[] {
  const { frame } = fn;
  frame.makesCalls = makesCalls(fn);
  let alignment = 1;
  for (const object of frame.objects) alignment = Math.max(alignment, object.align);
  const attributes = fn.source.attributes.function;
  const distrustsCaller = attributes.has("alignstack") || attributes.has('"stackrealign"');
  if (distrustsCaller) alignment = Math.max(alignment, hooks.stackAlignment, attributes.number("alignstack"));
  if (distrustsCaller || alignment > hooks.stackAlignment) frame.realignment = alignment;

  const policy = attributes.string("frame-pointer");
  const isRequested = policy === "all" || (policy?.startsWith("non-leaf") === true && frame.makesCalls);
  frame.usesFramePointer ||= isRequested || frame.hasDynamicSize || frame.realignment > 0;
  frame.usesBasePointer = frame.hasDynamicSize && frame.realignment > 0;
  if (frame.usesBasePointer) return [hooks.framePointer, hooks.basePointer];
  return frame.usesFramePointer ? [hooks.framePointer] : [];
}

function makesCalls(fn: MachineFunction): boolean {
  for (const block of fn.blocks) {
    for (let at = block.first; at !== null; at = at.next) if (at.has(OpcodeTrait.Call)) return true;
  }
  return false;
}
