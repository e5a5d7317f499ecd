// The stack: addresses in the frame, dynamic allocation, and walking the chain of frames.
import { Address, Constraint, OpcodeTrait, type Register } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { BP, SP, STACK_ALIGNMENT } from "../description/registers.ts";
import { LOWER_STACK } from "../machine/frame.ts";
import { pseudo } from "../machine/opcodes.ts";
import type { Code } from "./code.ts";

const SET_STACK = pseudo("set-stack", OpcodeTrait.SideEffects, [Constraint.use()], (code, { registers }) => {
  code.emit("mov", "rr", code.set.wordBits, [SP, registers[0]]);
});

/** Takes an address that depends on where the stack pointer is now. */
function takeAddress(code: Code, address: Address, target = code.fresh(code.wordBits)): Register {
  code.pin(code.emit("lea", "rm", code.wordBits, [target], address));
  return target;
}

/** Selects `slot`. */
export function selectSlot(code: Code, node: DagNode): void {
  code.unary("lea", code.wordBits, Address.inFrame(code.selection.frameObject(node.immediate)), code.define(node));
}

/** Selects `alloca`. A stricter alignment than the stack's is found inside a larger area. */
export function selectAlloca(code: Code, node: DagNode): void {
  const { wordBits } = code;
  const { frame } = code.function;
  const slack = node.immediate > frame.callAlignment ? Math.max(node.immediate, STACK_ALIGNMENT) : 0;
  let size = code.use(node.operand1);
  if (slack > 0) size = code.withImmediate("add", wordBits, size, slack);
  frame.hasDynamicSize = true;
  code.append(LOWER_STACK, [code.fresh(wordBits), size]);
  const area = takeAddress(code, Address.inFrame(frame.dynamicArea, slack), slack > 0 ? undefined : code.define(node));
  if (slack > 0) code.withImmediate("and", wordBits, area, -node.immediate, code.define(node));
}

/** Selects `stacksave`. */
export function selectStackSave(code: Code, node: DagNode): void {
  takeAddress(code, new Address(SP), code.define(node));
}

/** Selects `stackrestore`. */
export function selectStackRestore(code: Code, node: DagNode): void {
  code.function.frame.hasDynamicSize = true;
  code.append(SET_STACK, [code.use(node.operand1)]);
}

/** The frame pointer of the caller `depth` calls up. */
function framePointerAt(code: Code, depth: number): Register {
  code.function.frame.usesFramePointer = true;
  let pointer = takeAddress(code, new Address(BP));
  for (let i = 0; i < depth; i++) pointer = code.unary("mov", code.wordBits, new Address(pointer));
  return pointer;
}

function ownReturnAddress(code: Code): Address {
  const word = code.wordBits / 8;
  return Address.inFrame(code.function.frame.addIncoming(word, -word));
}

/** Selects `frameaddress`. */
export function selectFrameAddress(code: Code, node: DagNode): void {
  code.copy(framePointerAt(code, node.operand1.small), code.define(node));
}

/** Selects `returnaddress`. */
export function selectReturnAddress(code: Code, node: DagNode): void {
  const depth = node.operand1.small;
  const address = depth === 0 ? ownReturnAddress(code) : new Address(framePointerAt(code, depth), code.wordBits / 8);
  code.unary("mov", code.wordBits, address, code.define(node));
}

/** Selects `addressofreturnaddress`. */
export function selectAddressOfReturnAddress(code: Code, node: DagNode): void {
  code.unary("lea", code.wordBits, ownReturnAddress(code), code.define(node));
}
