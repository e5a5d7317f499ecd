// Turns entries of the instruction table into opcodes with register constraints, each when it is first wanted.
//
// The registers of an instruction are, in order: its named operands, destination first, where one that is read and
// written counts twice (the def, then the use tied to it); the registers it writes implicitly; those it reads implicitly.
import {
  Constraint,
  type MachineBlock,
  type MachineInstruction,
  Opcode,
  OpcodeTrait,
  type Register,
} from "@ordo/codegen";
import type { Features } from "../description/features.ts";
import { CX, LEGACY_BYTE_REGISTERS, SP, type WordBits } from "../description/registers.ts";
import type { Instruction } from "../instructions/instruction.ts";
import { familyOf, INSTRUCTIONS } from "../instructions/table.ts";
import type { Sequence } from "./sequence.ts";

/** Appends the real instructions that a pseudo-instruction stands for, once its registers are physical. */
export type Expansion = (code: Sequence, instruction: MachineInstruction) => void;

/** Improves an instruction, given the flags that are wanted after it. Returns `false` if the instruction is to go. */
export type Peephole = (
  set: InstructionSet,
  block: MachineBlock,
  instruction: MachineInstruction,
  wanted: number,
) => unknown;

/** An opcode of x86: an entry of the table, or a pseudo-instruction. */
export class X86Opcode extends Opcode {
  /** `null` for a pseudo-instruction. */
  entry: Instruction | null = null;
  /** The mnemonic without suffix or condition. */
  stem = "";
  form = "";
  width = 0;
  /** Whether the instruction's condition is added to the entry's number. */
  isConditional = false;
  /** For each named operand, the position of its first register, or -1. */
  positions: readonly number[] = [];
  /** The positions of the registers that are encoded, or -1. */
  first = -1;
  second = -1;
  expand: Expansion | null = null;
  /** The same instruction, which stays where it is. */
  pinned: X86Opcode | null = null;
  /** `undefined` until it is first asked for. */
  peephole: Peephole | null | undefined = undefined;
}

/** Whether an opcode is this machine's own. It is cheaper than `instanceof`. */
export function isX86(opcode: Opcode): opcode is X86Opcode {
  return (opcode as Partial<X86Opcode>).stem !== undefined;
}

const PLAIN_LOADS = new Set(["mov", "movss", "movsd", "movaps"]);
const CONDITIONAL = new Set(["j", "set", "cmov"]);
const STEM_TRAITS: Readonly<Record<string, number>> = {
  j: OpcodeTrait.Branch,
  call: OpcodeTrait.Call,
  ret: OpcodeTrait.Exit,
  div: OpcodeTrait.MayTrap,
  idiv: OpcodeTrait.MayTrap,
};

const fixedUses: Constraint[] = [];
const fixedDefs: Constraint[] = [];

/** The constraint of a use that must be in `register`. */
export function fixedUse(register: Register): Constraint {
  fixedUses[register] ??= Constraint.use({ fixed: register });
  return fixedUses[register];
}

/** The constraint of a def that must be in `register`. */
export function fixedDef(register: Register): Constraint {
  fixedDefs[register] ??= Constraint.def({ fixed: register });
  return fixedDefs[register];
}

/** A pseudo-instruction, which `expand` replaces after allocation. */
export function pseudo(name: string, traits: number, constraints: Constraint[], expand: Expansion | null): X86Opcode {
  const opcode = new X86Opcode(name, traits, constraints);
  opcode.stem = name;
  opcode.expand = expand;
  return opcode;
}

function traitsOf(stem: string, entry: Instruction): number {
  let traits = STEM_TRAITS[stem] ?? 0;
  if (stem === "jmp") traits |= entry.form === "l" ? OpcodeTrait.Jump : OpcodeTrait.IndirectJump;
  if (entry.readsFlags) traits |= OpcodeTrait.ReadsFlags;
  if (entry.writesFlags) traits |= OpcodeTrait.WritesFlags;
  const memory = entry.operands.find(({ kind, size }) => kind === "m" && size > 0);
  if (memory?.isRead) traits |= OpcodeTrait.Loads;
  if (memory?.isWritten) traits |= OpcodeTrait.Stores;
  if (traits === OpcodeTrait.Loads && entry.memorySize >= 4 && PLAIN_LOADS.has(stem)) traits |= OpcodeTrait.PlainLoad;
  const isX87 = stem[0] === "f";
  const hasResult = entry.implicitWrites !== 0 || entry.operands.some((operand) => operand.isWritten);
  const movesStack = (entry.implicitWrites & (1 << SP)) !== 0;
  return isX87 || movesStack || (traits === 0 && !hasResult) ? traits | OpcodeTrait.SideEffects : traits;
}

/** The opcodes of one subtarget. */
export class InstructionSet {
  readonly wordBits: WordBits;
  readonly features: Features;
  /** The registers whose low byte can be named. */
  readonly byteRegisters: number;
  private readonly byStem = new Map<string, Map<string, X86Opcode[]>>();

  constructor(wordBits: WordBits, features: Features) {
    this.features = features;
    this.wordBits = wordBits;
    this.byteRegisters = wordBits === 64 ? -1 : LEGACY_BYTE_REGISTERS;
  }

  /** The opcode for a mnemonic in a form, at a width in bits, which is 0 if the mnemonic takes no suffix. */
  get(stem: string, form: string, width: number): X86Opcode {
    return this.byStem.get(stem)?.get(form)?.[width >> 3] ?? this.add(stem, form, width);
  }

  /** Whether the low byte of a general register can be named. */
  hasByte(register: Register): boolean {
    return (this.byteRegisters & (1 << register)) !== 0;
  }

  /** `opcode`, for an instruction that must neither move nor be dropped or repeated. */
  pin(opcode: X86Opcode): X86Opcode {
    opcode.pinned ??= Object.assign(new X86Opcode(opcode.name), opcode, {
      traits: opcode.traits | OpcodeTrait.SideEffects,
    });
    return opcode.pinned;
  }

  private add(stem: string, form: string, width: number): X86Opcode {
    if (!this.byStem.has(stem)) this.byStem.set(stem, new Map());
    const forms = this.byStem.get(stem)!;
    if (!forms.has(form)) forms.set(form, []);
    const entry = familyOf(stem, width).find((each) => each.form === form)!;
    const constraints: Constraint[] = [];
    const positions = entry.operands.map((_, index) => this.constrain(entry, index, constraints));
    for (let r = 0; r < 16; r++) if (r !== SP && entry.implicitWrites & (1 << r)) constraints.push(fixedDef(r));
    for (let r = 0; r < 16; r++) if (r !== SP && entry.implicitReads & (1 << r)) constraints.push(fixedUse(r));

    const opcode = new X86Opcode(`${stem}${width || ""}.${form}`, traitsOf(stem, entry), constraints);
    const encoded = positions.filter((_, index) => form[index] === "r" || form[index] === "x");
    opcode.entry = entry;
    opcode.stem = stem;
    opcode.form = form;
    opcode.width = width;
    opcode.isConditional = CONDITIONAL.has(stem);
    opcode.positions = positions;
    opcode.first = encoded[0] ?? -1;
    opcode.second = encoded[1] ?? -1;
    forms.get(form)![width >> 3] = opcode;
    return opcode;
  }

  /** Appends the constraints of one named operand, and returns the position of the first. */
  private constrain(entry: Instruction, index: number, constraints: Constraint[]): number {
    const { kind, size, isRead, isWritten } = entry.operands[index];
    const position = constraints.length;
    if (kind === "c") return constraints.push(fixedUse(CX)) - 1;
    if (kind !== "r" && kind !== "x") return -1;
    const twin = entry.memoryTwins[index];
    const memoryBytes = twin < 0 ? 0 : INSTRUCTIONS[twin].memorySize;
    const mask = kind === "r" && size === 1 ? this.byteRegisters : -1;
    if (isWritten && isRead) {
      // A conditional move commutes by testing the opposite.
      const commutes = entry.isCommutative || entry.stem.startsWith("cmov");
      const commutesWith = commutes && entry.form[1] === kind ? position + 2 : -1;
      constraints.push(Constraint.def({ mask, tiedTo: position + 1, commutesWith }));
    }
    constraints.push(isRead ? Constraint.use({ mask, memoryBytes }) : Constraint.def({ mask, memoryBytes }));
    return position;
  }
}
