// `__builtin_setjmp` and `__builtin_longjmp`. The buffer holds only the frame pointer, the place to go on from, the
// stack pointer and the shadow stack's pointer, and the front end stores the first and third. No other register
// survives the jump, so the place where it lands counts as destroying them all.
import { Address, Constraint, type Label, OpcodeTrait } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { AX, BP, everyRegister, SP } from "../description/registers.ts";
import { Condition } from "../machine/conditions.ts";
import { fixedDef, pseudo } from "../machine/opcodes.ts";
import { CLOBBER, markBranchTarget, tracksBranches } from "../machine/pseudos.ts";
import type { Code } from "../select/code.ts";
import { type General, imm } from "../select/operands.ts";
import { loadLocalAddress } from "../select/symbols.ts";
import { clobbersOfEverything } from "./conventions.ts";

const { Call, SideEffects, WritesFlags } = OpcodeTrait;

/** The words of the buffer. */
const Saved = { FramePointer: 0, Resumption: 1, StackPointer: 2, ShadowStackPointer: 3 } as const;

/** Gives 0, or 1 to whoever jumps to its `target`. */
const RESUMPTION = pseudo("resumption", Call | WritesFlags, [fixedDef(AX)], (code, { target }) => {
  const done = code.function.newLabel();
  code.emit("xor", "rr", 32, [AX, AX]);
  code.emit("jmp", "l", 0).target = done;
  code.place(target as Label);
  if (tracksBranches(code.function)) markBranchTarget(code);
  code.emit("mov", "ri", 32, [AX], null, 1);
  code.place(done);
});

/** `scratch, count`: pops that many entries off the shadow stack, if that is more than none. */
const POP_SHADOW_STACK = pseudo(
  "pop-shadow-stack",
  SideEffects | WritesFlags,
  [Constraint.def({ tiedTo: 1 }), Constraint.use(), Constraint.def({ isExclusive: true })],
  (code, { registers: [count, , one] }) => {
    const { wordBits } = code.set;
    const done = code.function.newLabel();
    code.emit("mov", "ri", 32, [one], null, 1);
    const again = code.place();
    code.withImmediate("sub", count, 1);
    code.branch(Condition.Less, done);
    code.emit(wordBits === 64 ? "incsspq" : "incsspd", "r", 0, [one]);
    code.emit("jmp", "l", 0).target = again;
    code.place(done);
  },
);

/** `frame pointer, stack pointer, target`. */
const LONG_JUMP = pseudo(
  "long-jump",
  SideEffects,
  new Array(3).fill(Constraint.use({ mask: everyRegister(64) & ~(1 << BP) })),
  (code, { registers: [frame, stack, target] }) => {
    const { wordBits } = code.set;
    code.emit("mov", "rr", wordBits, [BP, frame]);
    code.emit("mov", "rr", wordBits, [SP, stack]);
    code.emit("jmp", "r", wordBits, [target]);
  },
);

const hasShadowStack = (code: Code): boolean => Boolean(code.function.source.module.flag("cf-protection-return"));
const wordOf = (code: Code, node: DagNode, index: number): Address =>
  new Address(code.use(node.operand1), (index * code.wordBits) / 8);

/** Where there is no shadow stack the instruction does nothing, and this is 0. */
function shadowStackPointer(code: Code): General {
  const pointer = code.fresh(code.wordBits);
  code.pin(code.emit(code.wordBits === 64 ? "rdsspq" : "rdsspd", "r", 0, [pointer, code.integer(code.wordBits, 0)]));
  return pointer;
}

/** Selects `eh.sjlj.setjmp`. */
export function selectSetJump(code: Code, node: DagNode): void {
  const { wordBits, function: fn } = code;
  const label = fn.newLabel();
  fn.callsReturnsTwice = true;
  fn.frame.usesFramePointer = true;
  code.emit("mov", "mr", wordBits, [loadLocalAddress(code, label)], wordOf(code, node, Saved.Resumption));
  if (hasShadowStack(code))
    code.emit("mov", "mr", wordBits, [shadowStackPointer(code)], wordOf(code, node, Saved.ShadowStackPointer));
  const resumption = code.append(RESUMPTION, [code.defineResult(node, 0)]);
  resumption.target = label;
  resumption.clobbers = clobbersOfEverything(wordBits);
}

/** Selects `eh.sjlj.longjmp`. */
export function selectLongJump(code: Code, node: DagNode): void {
  const { wordBits } = code;
  const load = (index: number): General => code.op("mov", wordBits, wordOf(code, node, index));
  if (hasShadowStack(code)) {
    const bytes = code.op("sub", wordBits, load(Saved.ShadowStackPointer), shadowStackPointer(code));
    const entries = code.op("sar", wordBits, bytes, imm(Math.log2(wordBits / 8)));
    // A buffer that was filled without the flag holds anything there, so nothing is popped unless there is a stack.
    const present = shadowStackPointer(code);
    const count = code.fresh(wordBits);
    code.emit("test", "rr", wordBits, [present, present]);
    code.emit("cmov", "rr", wordBits, [count, entries, present]).condition = Condition.Equal;
    code.append(POP_SHADOW_STACK, [code.fresh(wordBits), count, code.fresh(wordBits)]);
  }
  code.append(LONG_JUMP, [Saved.FramePointer, Saved.StackPointer, Saved.Resumption].map(load));
}

/** Selects `eh.unwind.init`, by which a garbage collector has every preserved register saved in the frame. */
export function selectUnwindInit(code: Code): void {
  code.append(CLOBBER, []).clobbers = code.function.frame.preserved;
}
