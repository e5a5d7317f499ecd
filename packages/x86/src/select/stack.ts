// The stack: addresses in the frame, dynamic allocation, and walking the chain of frames.
import { Address, Constraint, OpcodeTrait } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { BP, SP, STACK_ALIGNMENT } from "../description/registers.ts";
import { LOWER_STACK } from "../machine/frame.ts";
import { pseudo } from "../machine/opcodes.ts";
import type { Code } from "./code.ts";
import { type General, imm } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

const SET_STACK = pseudo("set-stack", OpcodeTrait.SideEffects, [Constraint.use()], (code, { registers }) => {
  code.emit("mov", "rr", code.set.wordBits, [SP, registers[0]]);
});

/** Takes an address that depends on where the stack pointer is now. */
function takeAddress(code: Code, address: Address): General {
  const result = code.op("lea", code.wordBits, address);
  code.pin();
  return result;
}

/** A stricter alignment than the stack's is found inside a larger area. */
function allocate(code: Code, size: DagNode, align: number): General {
  const { wordBits } = code;
  const { frame } = code.function;
  const slack = align > frame.callAlignment ? Math.max(align, STACK_ALIGNMENT) : 0;
  const total = slack > 0 ? code.op("add", wordBits, code.use(size), imm(slack)) : code.use(size);
  frame.hasDynamicSize = true;
  code.append(LOWER_STACK, [code.fresh(wordBits), total]);
  const area = takeAddress(code, Address.inFrame(frame.dynamicArea, slack));
  return slack > 0 ? code.op("and", wordBits, area, imm(-align)) : area;
}

/** The frame pointer of the caller `depth` calls up. */
export function framePointerAt(code: Code, depth: number): General {
  code.function.frame.usesFramePointer = true;
  let pointer = takeAddress(code, new Address(BP));
  for (let i = 0; i < depth; i++) pointer = code.op("mov", code.wordBits, new Address(pointer));
  return pointer;
}

/** Where this function's return address is. */
export function ownReturnAddress(code: Code): Address {
  const word = code.wordBits / 8;
  return Address.inFrame(code.function.frame.addIncoming(word, -word));
}

/** Where that of the caller `depth` calls up is. */
export function returnAddressAt(code: Code, depth: number): Address {
  return depth === 0 ? ownReturnAddress(code) : new Address(framePointerAt(code, depth), code.wordBits / 8);
}

/** Slots, and memory of dynamic size. */
// biome-ignore format: a rule reads best on one line
export const STACK: Rules = { on: ["any"], rules: {
  "slot": rule("slot",
    (code, { node }) => code.op("lea", code.wordBits, Address.inFrame(code.selection.frameObject(node.immediate)))),
  "allocate": rule("alloca(x)", (code, { node, x }) => allocate(code, x, node.immediate)),
  "save-stack": rule("stacksave", (code) => takeAddress(code, new Address(SP))),
  "restore-stack": rule("stackrestore(p)", (code, { p }) => {
    code.function.frame.hasDynamicSize = true;
    code.append(SET_STACK, [code.use(p)]);
  }),
} };
