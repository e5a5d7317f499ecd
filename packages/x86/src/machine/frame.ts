// Prologues, epilogues and dynamic allocation, with unwind information that is right at every instruction. None of
// them needs a scratch register, because some convention passes an argument in each one, or preserves it.
//
// Under "probe-stack" the stack pointer never comes to lie a whole page below the lowest address that was touched, so
// the next access, or the next call, cannot step over a guard page.
import {
  Address,
  Constraint,
  type FrameHooks,
  type MachineFunction,
  MachineInstruction,
  OpcodeTrait,
  type SavedRegister,
} from "@ordo/codegen";
import { AX, BP, SP, STACK_ALIGNMENT, XMM0 } from "../description/registers.ts";
import { Condition } from "./conditions.ts";
import { type InstructionSet, pseudo } from "./opcodes.ts";
import { CALLING_ASSEMBLY, INLINE_ASSEMBLY, TAIL_CALL } from "./pseudos.ts";
import { Sequence } from "./sequence.ts";
import { preservesUpperHalves } from "./upper-halves.ts";

const DEFAULT_PAGE_SIZE = 4096;
const LARGEST_PAGE_SIZE = 1 << 30;
const MOST_UNROLLED_PROBES = 8;

/** The distance between probes, or `Infinity` if the function asks for none. */
function pageSizeOf({ source }: MachineFunction): number {
  const attributes = source.attributes.function;
  if (attributes.string("probe-stack") === undefined) return Infinity;
  const size = Math.min(Number(attributes.string("stack-probe-size")) || DEFAULT_PAGE_SIZE, LARGEST_PAGE_SIZE);
  return Math.max(size & -STACK_ALIGNMENT, STACK_ALIGNMENT);
}

/** `scratch, size`: lowers the stack pointer by `size`, a multiple of the usual alignment. */
export const LOWER_STACK = pseudo(
  "lower-stack",
  OpcodeTrait.SideEffects | OpcodeTrait.WritesFlags,
  [Constraint.def({ tiedTo: 1 }), Constraint.use()],
  (code, { registers: [left] }) => {
    const page = pageSizeOf(code.function);
    const { callAlignment } = code.function.frame;
    const touch = (): void => void code.emit("or", "mi", 32, [], new Address(SP));
    if (callAlignment > STACK_ALIGNMENT) {
      code.withImmediate("add", left, callAlignment - 1);
      code.withImmediate("and", left, -callAlignment);
    }
    if (page !== Infinity) {
      // The last step goes back up by what `left` has fallen below zero.
      const again = code.place();
      touch();
      code.withImmediate("sub", SP, page);
      code.withImmediate("sub", left, page);
      code.branch(Condition.AboveOrEqual, again);
    }
    code.emit("sub", "rr", code.set.wordBits, [SP, left]);
    if (page !== Infinity) touch();
  },
);

/** Saves the frame pointer around each statement of assembly that destroys it. Such a function has no red zone. */
export function shieldFramePointer(set: InstructionSet, { blocks, frame }: MachineFunction): void {
  const { wordBits } = set;
  for (const block of blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if (at.opcode !== INLINE_ASSEMBLY && at.opcode !== CALLING_ASSEMBLY) continue;
      if ((at.clobbers[0] & (1 << BP)) === 0) continue;
      const size = frame.callAlignment;
      const move = (distance: number) =>
        new MachineInstruction(set.get("lea", "rm", wordBits), [SP], new Address(SP, distance));
      const slot = (form: "mr" | "rm") => new MachineInstruction(set.get("mov", form, wordBits), [BP], new Address(SP));
      const { next, address } = at;
      if (address?.base === SP) address.displacement += size;
      for (const before of [move(-size), slot("mr")]) block.insert(before, at);
      for (const after of [slot("rm"), move(size)]) block.insert(after, next);
    }
  }
}

/** A run of instructions that moves the stack pointer, and keeps the unwinder told. */
class StackSequence extends Sequence {
  /** The distance from the stack pointer up to the CFA. */
  depth = 0;
  /** Whether the unwinder finds the CFA from the frame pointer. */
  hasFramePointer = false;

  noteDepth(depth: number): void {
    this.depth = depth;
    if (!this.hasFramePointer) this.unwind({ kind: "cfa", register: SP, offset: depth });
  }

  moveTo(depth: number): void {
    const distance = depth - this.depth;
    if (distance === 0) return;
    // Pushing any register is the shortest way to allocate one word.
    if (distance === this.set.wordBits / 8) this.emit("push", "r", this.set.wordBits, [AX]);
    else this.withImmediate(distance > 0 ? "sub" : "add", SP, Math.abs(distance));
    this.noteDepth(depth);
  }

  slotOf({ offset }: SavedRegister): Address {
    return new Address(SP, this.depth + offset);
  }
}

/** How both modes keep their stack. */
export class X86Frame implements FrameHooks {
  readonly stackPointer = SP;
  readonly framePointer = BP;
  readonly returnAddressSize: number;
  readonly stackAlignment = STACK_ALIGNMENT;
  readonly redZone: number;
  private readonly set: InstructionSet;

  constructor(set: InstructionSet) {
    this.set = set;
    this.returnAddressSize = set.wordBits / 8;
    this.redZone = set.wordBits === 64 ? 128 : 0;
  }

  /** In a loop of probes, the unwinder cannot know the stack pointer. */
  needsFramePointer(fn: MachineFunction, size: number): boolean {
    return size > MOST_UNROLLED_PROBES * pageSizeOf(fn);
  }

  prologue(fn: MachineFunction): MachineInstruction[] {
    const { frame } = fn;
    const { wordBits } = this.set;
    const word = this.returnAddressSize;
    const code = new StackSequence(this.set, fn);
    code.depth = word;
    if (frame.tailCallRoom > 0 && frame.usesFramePointer) {
      // Whoever walks the chain of frame pointers expects the return address next to each.
      this.allocate(code, frame.tailCallRoom);
      code.emit("push", "m", wordBits, [], new Address(SP, frame.tailCallRoom - word));
      code.noteDepth(code.depth + word);
    } else this.allocate(code, word + frame.tailCallRoom);
    const vectors = frame.savedRegisters.filter(({ register }) => register >= XMM0);
    for (const { register, offset } of frame.savedRegisters) {
      if (register >= XMM0) break;
      code.emit("push", "r", wordBits, [register]);
      code.noteDepth(-offset);
      code.unwind({ kind: "saved", register, offset });
      if (!frame.usesFramePointer || register !== BP) continue;
      code.emit("mov", "rr", wordBits, [BP, SP]);
      code.unwind({ kind: "cfa", register: BP, offset: code.depth });
      code.hasFramePointer = true;
    }
    if (vectors.length > 0) code.moveTo(-vectors.at(-1)!.offset);
    for (const saved of vectors) {
      code.emit("movups", "mx", this.savedWidth(fn), [saved.register], code.slotOf(saved));
      code.unwind({ kind: "saved", ...saved });
    }
    this.allocate(code, frame.size, frame.realignment);
    if (frame.realignment !== 0) code.withImmediate("and", SP, -frame.realignment);
    return code.instructions;
  }

  epilogue(fn: MachineFunction, exit: MachineInstruction): MachineInstruction[] {
    const { frame } = fn;
    const { savedRegisters } = frame;
    const { wordBits } = this.set;
    const code = new StackSequence(this.set, fn);
    code.depth = frame.size;
    code.hasFramePointer = frame.usesFramePointer;
    if (frame.hasDynamicSize || frame.realignment !== 0) {
      code.depth = frame.size - frame.localSize;
      const distance = -savedRegisters[0].offset - code.depth;
      if (distance === 0) code.emit("mov", "rr", wordBits, [SP, BP]);
      else code.emit("lea", "rm", wordBits, [SP], new Address(BP, distance));
    }
    for (const saved of savedRegisters.toReversed()) {
      const { register, offset } = saved;
      if (register >= XMM0) code.emit("movups", "xm", this.savedWidth(fn), [register], code.slotOf(saved));
      else {
        code.moveTo(-offset);
        code.emit("pop", "r", wordBits, [register]);
        code.hasFramePointer &&= register !== BP;
        code.noteDepth(code.depth - this.returnAddressSize);
      }
      // A signal may overwrite a slot that ends up beyond the red zone, so the unwinder must stop reading it.
      if (-offset > this.returnAddressSize + frame.redZone) code.unwind({ kind: "restored", register });
    }
    const movedDown = exit.opcode === TAIL_CALL ? Math.max(-exit.immediate as number, 0) : 0;
    code.moveTo(this.returnAddressSize + movedDown);
    return code.instructions;
  }

  private savedWidth({ source }: MachineFunction): 0 | 256 {
    return preservesUpperHalves(this.set, source) ? 256 : 0;
  }

  /** Lowers the stack pointer to `depth`. Probes go `slack` further, as far as realignment may then take it. */
  private allocate(code: StackSequence, depth: number, slack = 0): void {
    const { wordBits } = this.set;
    const word = this.returnAddressSize;
    const page = pageSizeOf(code.function);
    const pages = Math.floor((depth + slack - code.depth) / page);
    if (pages > MOST_UNROLLED_PROBES && code.hasFramePointer) {
      // The count of pages moves down with the stack pointer, and storing it is the probe.
      code.emit("push", "i", wordBits, [], null, pages);
      const again = code.place();
      code.withImmediate("sub", SP, page - word);
      code.emit("push", "m", wordBits, [], new Address(SP, page - word));
      code.emit("dec", "m", 32, [], new Address(SP));
      code.branch(Condition.NotEqual, again);
      code.depth += word + pages * page;
    } else {
      for (let count = 0; count < pages; count++) {
        code.moveTo(code.depth + page);
        code.emit("mov", "mi", 32, [], new Address(SP));
      }
    }
    code.moveTo(depth);
  }
}
