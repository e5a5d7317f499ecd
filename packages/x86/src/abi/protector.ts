// The stack protector: a secret of the thread lies between the locals and the return address, and is checked on the
// way out.
import { Address, OpcodeTrait } from "@ordo/codegen";
import { type AllocaInstruction, type IrFunction, type Type, types } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { pseudo } from "../machine/opcodes.ts";
import type { Code } from "../select/code.ts";
import { tableEntryOf, threadWord } from "../select/symbols.ts";

const FAILURE = { kind: "external", name: "__stack_chk_fail" } as const;
const DEFAULT_BUFFER_SIZE = 8;

/** Unless the flags say "equal", calls the function that never returns: through the address, if there is one. */
const FAIL_UNLESS_EQUAL = pseudo(
  "fail-unless-equal",
  OpcodeTrait.Call | OpcodeTrait.ReadsFlags,
  [],
  (code, { address }) => {
    const intact = code.function.newLabel();
    code.branch(Condition.Equal, intact);
    if (address === null) code.emit("call", "l", 0).target = FAILURE;
    else code.emit("call", "m", 32, [], address);
    code.place(intact);
  },
);

function holdsBuffer(type: Type, leastSize: number): boolean {
  if (type.kind === "struct") return type.fields.some((field) => holdsBuffer(field, leastSize));
  if (type.kind !== "array") return false;
  return type.element === types.i8 ? type.length >= leastSize : holdsBuffer(type.element, leastSize);
}

function isBuffer({ allocatedType, count }: AllocaInstruction, leastSize: number): boolean {
  return count.kind !== "int" || count.small >= leastSize || holdsBuffer(allocatedType, leastSize);
}

/** `sspreq` always asks for it, `sspstrong` if any local is in memory, and `ssp` if one is a buffer of characters. */
function isProtected(fn: IrFunction): boolean {
  const attributes = fn.attributes.function;
  if (attributes.has("sspreq")) return true;
  const isStrong = attributes.has("sspstrong");
  if (!isStrong && !attributes.has("ssp")) return false;
  const leastSize = Number(attributes.string("stack-protector-buffer-size") ?? DEFAULT_BUFFER_SIZE);
  for (const instruction of fn.instructions) {
    if (instruction.kind === "alloca" && (isStrong || isBuffer(instruction, leastSize))) return true;
  }
  return false;
}

function secret(code: Code): Address {
  return threadWord(code, code.wordBits === 64 ? 40 : 20);
}

/** Puts the secret in the frame, if the function asks for protection. */
export function placeGuard(code: Code): void {
  const { wordBits } = code;
  const { frame, source } = code.function;
  if (!isProtected(source)) return;
  frame.guard = frame.addLocal(wordBits / 8, wordBits / 8);
  code.emit("mov", "mr", wordBits, [code.unary("mov", wordBits, secret(code))], Address.inFrame(frame.guard));
}

/** Ends the program if the guard, where there is one, has been overwritten. */
export function checkGuard(code: Code): void {
  const { guard } = code.function.frame;
  if (guard === null) return;
  const { wordBits } = code;
  const failure = wordBits === 32 && code.isPositionIndependent ? tableEntryOf(code, FAILURE) : null;
  code.binary("sub", wordBits, code.unary("mov", wordBits, Address.inFrame(guard)), secret(code));
  code.append(FAIL_UNLESS_EQUAL, [], failure);
}
