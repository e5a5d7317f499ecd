// Pseudo-instructions: idioms that name a register twice, and sequences that the allocator must not come between.
import { Address, Constraint, type MachineFunction, type MachineInstruction, OpcodeTrait } from "@ordo/codegen";
import { AX, BX, SP } from "../description/registers.ts";
import { negate } from "./conditions.ts";
import { fixedDef, fixedUse, pseudo } from "./opcodes.ts";
import type { Sequence } from "./sequence.ts";

const { Call, Exit, ReadsFlags, SideEffects, WritesFlags } = OpcodeTrait;
const [DEF, USE] = [Constraint.def(), Constraint.use()];

/** An SSE register of zeros. */
export const VECTOR_ZERO = pseudo("vector-zero", 0, [DEF], (code, { registers: [target] }) => {
  code.emit("xorps", "xx", 0, [target, target]);
});

/** An SSE register of ones, at the width in its immediate. */
export const VECTOR_ONES = pseudo("vector-ones", 0, [DEF], (code, { registers: [target], immediate }) => {
  code.emit("pcmpeqd", "xx", immediate as 0 | 256, [target, target]);
});

/** All ones if the carry flag is set, and otherwise zero, at the width in its immediate. */
export const CARRY_MASK = pseudo("carry-mask", ReadsFlags | WritesFlags, [DEF], (code, { registers, immediate }) => {
  code.emit("sbb", "rr", immediate as 32 | 64, [registers[0], registers[0]]);
});

/** `target, ifFalse, ifTrue`: a conditional move between SSE registers, at the width in its immediate. */
export const VECTOR_SELECT = pseudo(
  "vector-select",
  ReadsFlags,
  [Constraint.def({ tiedTo: 1 }), USE, USE],
  (code, { registers: [target, , ifTrue], condition, immediate }) => {
    const done = code.function.newLabel();
    code.branch(negate(condition), done);
    code.emit("movaps", "xx", immediate as 0 | 256, [target, ifTrue]);
    code.place(done);
  },
);

/** The address of the global offset table on i386. The writer spells it, as it does the two below. */
export const LOAD_GLOBAL_OFFSET_TABLE = pseudo("load-global-offset-table", WritesFlags, [DEF], null);

/** The address of the thread-local `target`, by a call of `__tls_get_addr` in the form that linkers recognise. */
export const THREAD_LOCAL_CALL_64 = pseudo("thread-local-call", Call | WritesFlags, [fixedDef(AX)], null);
/** The same on i386. */
export const THREAD_LOCAL_CALL_32 = pseudo("thread-local-call", Call | WritesFlags, [fixedDef(AX), fixedUse(BX)], null);

const ASSEMBLY_TRAITS =
  SideEffects | WritesFlags | OpcodeTrait.Loads | OpcodeTrait.Stores | OpcodeTrait.ReadsAddressLate;

/** Inline assembly. Each has its own constraints and clobbers, and a `payload` that spells it. */
export const INLINE_ASSEMBLY = pseudo("inline-assembly", ASSEMBLY_TRAITS, [], null);
/** The same with `alignstack`: it may call or push, so it gets an aligned stack and no red zone. */
export const CALLING_ASSEMBLY = pseudo("inline-assembly", ASSEMBLY_TRAITS | Call, [], null);

/** Lists its place as where the function may be patched. The writer sees to it. */
export const PATCH_SITE = pseudo("patch-site", SideEffects, [], null);

/** Does nothing but count as destroying its `clobbers`, so that the function saves them. */
export const CLOBBER = pseudo("clobber", SideEffects, [], () => {});

/** Whether indirect branches may land only on an `endbr`, as with `-fcf-protection=branch`. */
export function tracksBranches(fn: MachineFunction): boolean {
  return Boolean(fn.source.module.flag("cf-protection-branch"));
}

/** What the `condition` of a {@link MARKED_CALL}, a {@link TAIL_CALL}, a return or inline assembly may say. */
export const CallMark = {
  /** Its target need not be an `endbr`. */
  Untracked: 1,
  /** An indirect jump comes back after it, as `longjmp` does. */
  Reentered: 2,
  /** It reads all 256 bits of a register. */
  TakesWideVector: 4,
  /** It writes them. */
  GivesWideVector: 8,
} as const;

/** Appends the mark of a place where an indirect branch may land. */
export function markBranchTarget(code: Sequence): void {
  code.emit(code.set.wordBits === 64 ? "endbr64" : "endbr32", "", 0);
}

function transfer(
  code: Sequence,
  stem: "call" | "jmp",
  { target, registers, address, condition }: MachineInstruction,
): MachineInstruction {
  if ((condition & CallMark.Untracked) !== 0) code.emit("notrack", "", 0);
  if (address !== null) return code.emit(stem, "m", code.set.wordBits, [], address);
  const real = target === null ? code.emit(stem, "r", code.set.wordBits, [registers[0]]) : code.emit(stem, "l", 0);
  real.target = target;
  return real;
}

/** A jump to another function, direct, through memory or through its first register. The return address has moved up by `immediate`. */
export const TAIL_CALL = pseudo("tail-call", Exit, [], (code, jump) => {
  // The epilogue has seen to a move down.
  if (jump.immediate > 0) code.withImmediate("add", SP, jump.immediate as number);
  transfer(code, "jmp", jump);
});

/** A call of any of those kinds that has marks, or whose callee pops `immediate` bytes. */
export const MARKED_CALL = pseudo("marked-call", Call | WritesFlags, [], (code, call) => {
  const { frame } = code.function;
  const bytes = call.immediate as number;
  transfer(code, "call", call).landingPad = call.landingPad;
  if ((call.condition & CallMark.Reentered) !== 0) markBranchTarget(code);
  if (bytes === 0) return;
  if (!frame.usesFramePointer) code.unwind({ kind: "cfa", register: SP, offset: frame.size - bytes });
  code.withImmediate("sub", SP, bytes);
  if (!frame.usesFramePointer) code.unwind({ kind: "cfa", register: SP, offset: frame.size });
});

/** A return that pops more than `ret` can. It copies the return address up through the stack, so it needs no register. */
export const LONG_RETURN = pseudo("long-return", Exit, [], (code, { immediate }) => {
  const { wordBits } = code.set;
  code.emit("push", "m", wordBits, [], new Address(SP));
  code.unwind({ kind: "cfa", register: SP, offset: wordBits / 4 });
  code.emit("pop", "m", wordBits, [], new Address(SP, immediate as number));
  code.unwind({ kind: "cfa", register: SP, offset: wordBits / 8 });
  code.withImmediate("add", SP, immediate as number);
  code.emit("ret", "", 0);
});
