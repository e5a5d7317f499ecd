// Prologues and epilogues, with unwind information that is right at every instruction.
import { Address, type FrameHooks, type MachineFunction, type MachineInstruction } from "@ordo/codegen";
import { AX, BP, BX, R11, SI, SP } from "../description/registers.ts";
import { Condition } from "./conditions.ts";
import type { InstructionSet } from "./opcodes.ts";
import { Sequence } from "./sequence.ts";

/** The size of a guard page, which a probed frame never steps over. */
export const PAGE_SIZE = 4096;
const MOST_UNROLLED_PROBES = 8;

/** Whether the function asks that each page of its stack be touched in order. */
export function probesStack(fn: MachineFunction): boolean {
  return fn.source.attributes.function.string("probe-stack") !== undefined;
}

/** How both modes keep their stack. */
export class X86Frame implements FrameHooks {
  readonly stackPointer = SP;
  readonly framePointer = BP;
  readonly basePointer: number;
  readonly returnAddressSize: number;
  readonly stackAlignment = 16;
  readonly redZone: number;
  private readonly set: InstructionSet;

  constructor(set: InstructionSet) {
    this.set = set;
    // On i386, calls through the procedure linkage table need %ebx.
    this.basePointer = set.wordBits === 64 ? BX : SI;
    this.returnAddressSize = set.wordBits / 8;
    this.redZone = set.wordBits === 64 ? 128 : 0;
  }

  prologue(fn: MachineFunction): MachineInstruction[] {
    const { frame } = fn;
    const { wordBits } = this.set;
    const code = new Sequence(this.set, fn);
    let depth = this.returnAddressSize;
    for (const { register, offset } of frame.savedRegisters) {
      const isFramePointer = frame.usesFramePointer && register === BP;
      depth = -offset;
      code.emit("push", "r", wordBits, [register]);
      if (isFramePointer || !frame.usesFramePointer) code.unwind({ kind: "cfa", register: SP, offset: depth });
      code.unwind({ kind: "saved", register, offset });
      if (!isFramePointer) continue;
      code.emit("mov", "rr", wordBits, [BP, SP]);
      code.unwind({ kind: "cfa", register: BP, offset: depth });
    }
    const probed = probesStack(fn) ? this.probePages(code, depth) : 0;
    if (frame.localSize > probed) {
      // Pushing any register is the shortest way to allocate one word.
      if (frame.localSize - probed === this.returnAddressSize) code.emit("push", "r", wordBits, [AX]);
      else code.withImmediate("sub", SP, frame.localSize - probed);
      this.noteDepth(code, depth + frame.localSize);
    }
    if (frame.realignment !== 0) code.withImmediate("and", SP, -frame.realignment);
    if (frame.usesBasePointer) code.emit("mov", "rr", wordBits, [this.basePointer, SP]);
    return code.instructions;
  }

  epilogue(fn: MachineFunction): MachineInstruction[] {
    const { frame } = fn;
    const { savedRegisters } = frame;
    const { wordBits } = this.set;
    const word = this.returnAddressSize;
    const code = new Sequence(this.set, fn);
    if (frame.hasDynamicSize || frame.realignment !== 0) {
      if (savedRegisters.length === 1) code.emit("mov", "rr", wordBits, [SP, BP]);
      else code.emit("lea", "rm", wordBits, [SP], new Address(BP, (1 - savedRegisters.length) * word));
    } else if (frame.localSize > 0) {
      code.withImmediate("add", SP, frame.localSize);
      this.noteDepth(code, (savedRegisters.length + 1) * word);
    }
    for (let i = savedRegisters.length - 1; i >= 0; i--) {
      code.emit("pop", "r", wordBits, [savedRegisters[i].register]);
      if (i === 0 || !frame.usesFramePointer) code.unwind({ kind: "cfa", register: SP, offset: (i + 1) * word });
    }
    return code.instructions;
  }

  private noteDepth(code: Sequence, depth: number): void {
    if (!code.function.frame.usesFramePointer) code.unwind({ kind: "cfa", register: SP, offset: depth });
  }

  /** Allocates the whole pages of the frame, touching each, and returns their size. */
  private probePages(code: Sequence, depth: number): number {
    const { frame, source } = code.function;
    const { wordBits } = this.set;
    const pages = Math.floor(frame.localSize / PAGE_SIZE);
    const size = pages * PAGE_SIZE;
    const takesAx = source.attributes.parameters.some((set) => set.has("inreg") || set.has("nest"));
    if (pages <= MOST_UNROLLED_PROBES || (wordBits === 32 && takesAx)) {
      for (let page = 1; page <= pages; page++) {
        code.withImmediate("sub", SP, PAGE_SIZE);
        this.noteDepth(code, depth + page * PAGE_SIZE);
        code.emit("mov", "mi", 32, [], new Address(SP));
      }
      return size;
    }
    const end = wordBits === 64 ? R11 : AX;
    code.emit("lea", "rm", wordBits, [end], new Address(SP, -size));
    if (!frame.usesFramePointer) code.unwind({ kind: "cfa", register: end, offset: depth + size });
    const again = code.place();
    code.withImmediate("sub", SP, PAGE_SIZE);
    code.emit("mov", "mi", 32, [], new Address(SP));
    code.emit("cmp", "rr", wordBits, [SP, end]);
    code.branch(Condition.NotEqual, again);
    this.noteDepth(code, depth + size);
    return size;
  }
}
