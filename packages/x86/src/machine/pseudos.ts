// Pseudo-instructions: idioms that name a register twice, and sequences that the allocator must not come between.
import { Address, Constraint, OpcodeTrait } from "@ordo/codegen";
import { AX, BX, SP } from "../description/registers.ts";
import { Condition, negate } from "./conditions.ts";
import { PAGE_SIZE } from "./frame.ts";
import { fixedDef, fixedUse, pseudo } from "./opcodes.ts";

const { Call, ReadsFlags, SideEffects, WritesFlags } = OpcodeTrait;
const [DEF, USE] = [Constraint.def(), Constraint.use()];

/** An SSE register of zeros. */
export const VECTOR_ZERO = pseudo("vector-zero", 0, [DEF], (code, { registers: [target] }) => {
  code.emit("xorps", "xx", 0, [target, target]);
});

/** An SSE register of ones. */
export const VECTOR_ONES = pseudo("vector-ones", 0, [DEF], (code, { registers: [target] }) => {
  code.emit("pcmpeqd", "xx", 0, [target, target]);
});

/** All ones if the carry flag is set, and otherwise zero, at the width in its immediate. */
export const CARRY_MASK = pseudo("carry-mask", ReadsFlags | WritesFlags, [DEF], (code, { registers, immediate }) => {
  code.emit("sbb", "rr", immediate as number, [registers[0], registers[0]]);
});

/** `target, ifFalse, ifTrue`: a conditional move between SSE registers. */
export const VECTOR_SELECT = pseudo(
  "vector-select",
  ReadsFlags,
  [Constraint.def({ tiedTo: 1 }), USE, USE],
  (code, { registers: [target, , ifTrue], condition }) => {
    const done = code.function.newLabel();
    code.branch(negate(condition), done);
    code.emit("movaps", "xx", 0, [target, ifTrue]);
    code.place(done);
  },
);

/** `scratch, size`: lowers the stack pointer by `size`, touching each page on the way. */
export const PROBED_ALLOCATION = pseudo(
  "probed-allocation",
  SideEffects | WritesFlags,
  [Constraint.def({ tiedTo: 1 }), USE],
  (code, { registers: [left] }) => {
    const again = code.place();
    code.emit("or", "mi", 32, [], new Address(SP));
    code.withImmediate("sub", SP, PAGE_SIZE);
    code.withImmediate("sub", left, PAGE_SIZE);
    code.branch(Condition.AboveOrEqual, again);
    // The loop went too far by what `left` is now below zero.
    code.emit("sub", "rr", code.set.wordBits, [SP, left]);
    code.emit("or", "mi", 32, [], new Address(SP));
  },
);

/** The address of the global offset table on i386. The writer spells it, as it does the two below. */
export const LOAD_GLOBAL_OFFSET_TABLE = pseudo("load-global-offset-table", WritesFlags, [DEF], null);

/** The address of the thread-local `target`, by a call of `__tls_get_addr` in the form that linkers recognise. */
export const THREAD_LOCAL_CALL_64 = pseudo("thread-local-call", Call | WritesFlags, [fixedDef(AX)], null);
/** The same on i386. */
export const THREAD_LOCAL_CALL_32 = pseudo("thread-local-call", Call | WritesFlags, [fixedDef(AX), fixedUse(BX)], null);

/** Inline assembly. Each has its own constraints and clobbers, and a `payload` that spells it. */
export const INLINE_ASSEMBLY = pseudo(
  "inline-assembly",
  SideEffects | WritesFlags | OpcodeTrait.Loads | OpcodeTrait.Stores,
  [],
  null,
);

/** A jump to another function, direct or through its first register. */
export const TAIL_CALL = pseudo("tail-call", OpcodeTrait.Exit, [], (code, { target, registers }) => {
  if (target === null) code.emit("jmp", "r", code.set.wordBits, [registers[0]]);
  else code.emit("jmp", "l", 0).target = target;
});

/** A call, direct or through its first register, whose callee pops `immediate` bytes. It takes that space back. */
export const POPPING_CALL = pseudo("popping-call", Call | WritesFlags, [], (code, call) => {
  const { frame } = code.function;
  const bytes = call.immediate as number;
  const real = call.target === null ? code.emit("call", "r", 32, [call.registers[0]]) : code.emit("call", "l", 0);
  real.target = call.target;
  real.landingPad = call.landingPad;
  if (!frame.usesFramePointer) code.unwind({ kind: "cfa", register: SP, offset: frame.size - bytes });
  code.withImmediate("sub", SP, bytes);
  if (!frame.usesFramePointer) code.unwind({ kind: "cfa", register: SP, offset: frame.size });
});
