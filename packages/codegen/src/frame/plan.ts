// What is decided about a frame before allocation: first what the function's attributes ask of it, and after selection
// whether it is realigned and which registers it needs for itself.
import { CompileError, unsupported } from "@ordo/core";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { MachineModel } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import { classOfRegister, indexOfRegister, type Register } from "../machine/register.ts";
import { needsGuard } from "./protection.ts";

/** Gives `fn.frame` what selection may rely on. */
export function openFrame(fn: MachineFunction, { abi, registers }: MachineModel): void {
  const hooks = abi.frame;
  const { frame, source } = fn;
  const word = registers.classes[classOfRegister(hooks.stackPointer)].size;
  const alignment = source.module.flag("override-stack-alignment") || hooks.stackAlignment;
  if ((alignment & (alignment - 1)) !== 0)
    throw new CompileError(`"override-stack-alignment" must be a power of two, not ${alignment}`);
  frame.preserved = registers.classes.map(({ calleeSaved }) => calleeSaved);
  frame.callAlignment = Math.max(alignment, word);
  frame.entryAlignment = distrustsCaller(fn) ? word : frame.callAlignment;
  frame.redZone = source.hasAttribute("noredzone") ? 0 : hooks.redZone;
  frame.isNaked = source.hasAttribute("naked");
  if (!frame.isNaked && needsGuard(source)) frame.guard = frame.addLocal(word, word);
}

function distrustsCaller({ source }: MachineFunction): boolean {
  return source.hasAttribute("alignstack") || source.hasAttribute('"stackrealign"');
}

/** Settles realignment and the frame pointer, and returns the registers that the allocator must leave alone. */
export function planFrame(fn: MachineFunction, model: MachineModel): Register[] {
  const { frame } = fn;
  if (frame.isNaked) return [];
  const attributes = fn.source.attributes.function;
  frame.makesCalls = someInstruction(fn, (instruction) => instruction.has(OpcodeTrait.Call));
  const needsAlignedStack = frame.makesCalls || frame.hasDynamicSize || distrustsCaller(fn);
  let alignment = Math.max(needsAlignedStack ? frame.callAlignment : 1, attributes.number("alignstack"));
  let size = frame.outgoingSize;
  for (const object of frame.objects) {
    alignment = Math.max(alignment, object.align);
    if (object.kind === "local") size += object.size;
  }
  if (alignment > frame.entryAlignment) frame.realignment = alignment;

  const policy = attributes.string("frame-pointer") ?? "none";
  frame.usesFramePointer ||=
    policy === "all" ||
    (policy.startsWith("non-leaf") && frame.makesCalls) ||
    frame.hasDynamicSize ||
    frame.realignment > 0 ||
    model.abi.frame.needsFramePointer?.(fn, size) === true;
  if (frame.hasDynamicSize && frame.realignment > 0) addBasePointer(fn, model);
  const isReserved = frame.usesFramePointer || policy === "reserved" || policy === "non-leaf";
  if (!isReserved) return [];
  const { framePointer } = model.abi.frame;
  if (someInstruction(fn, (instruction) => instruction.payload !== null && isPinnedTo(framePointer, instruction, fn))) {
    const name = model.registers.classes[classOfRegister(framePointer)].names[indexOfRegister(framePointer)];
    throw unsupported(`an operand in ${name}, which the function keeps as its frame pointer,`, fn.source);
  }
  return [framePointer];
}

function isPinnedTo(physical: Register, { registers, constraints }: MachineInstruction, fn: MachineFunction): boolean {
  const mask = 1 << indexOfRegister(physical);
  return registers.some((each, i) => constraints[i].mask === mask && fn.classOf(each) === classOfRegister(physical));
}

function someInstruction(fn: MachineFunction, test: (instruction: MachineInstruction) => boolean): boolean {
  for (const block of fn.blocks) {
    for (let at = block.first; at !== null; at = at.next) if (test(at)) return true;
  }
  return false;
}

/**
 * Reaches the locals through a copy of the realigned stack pointer. It is allocated like any other value, because no
 * one register is safe from inline assembly and from every calling convention.
 */
function addBasePointer(fn: MachineFunction, { abi, registers, instructions }: MachineModel): void {
  const { stackPointer } = abi.frame;
  const registerClass = classOfRegister(stackPointer);
  const { size } = registers.classes[registerClass];
  const base = fn.newRegister(registerClass, size);
  for (const block of fn.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if (at.address?.frameObject?.kind === "local") at.address.base = base;
    }
  }
  const copy = instructions.move(stackPointer, stackPointer, size);
  copy.registers[0] = base;
  const [entry] = fn.blocks;
  const arrival = entry.first!;
  entry.insert(copy, arrival.next);
}
