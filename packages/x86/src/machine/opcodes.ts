// Turns entries of the instruction table into opcodes with register constraints, each when it is first wanted.
//
// With AVX, asking for an instruction of SSE gives its VEX form. That has the same stem, form and registers, only
// without the tie, so nothing that makes or changes instructions needs to know which it has.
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
import type { Feature, Features } from "../description/features.ts";
import { CX, GENERAL, LEGACY_BYTE_REGISTERS, SP, VECTOR, type WordBits, XMM0 } from "../description/registers.ts";
import type { Form, Instruction, Mnemonic, Width } from "../instructions/index.ts";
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
  /** The mnemonic without suffix or condition; empty for a pseudo-instruction. */
  stem: Mnemonic | "" = "";
  form = "";
  width = 0;
  /** Whether the instruction's condition is added to the entry's number. */
  isConditional = false;
  /** For each named operand, the position of its first register, or -1. */
  positions: readonly number[] = [];
  /** Whether its first operand is a register that is both read and written, and so counts twice. */
  isUpdate = false;
  /** The positions of the registers that are encoded, in the entry's order. */
  encoded: readonly number[] = [];
  /** The class and the bytes of its first operand, if that is a register that it writes; otherwise no bytes. */
  resultClass = GENERAL;
  resultSize = 0;
  /** Whether it has a memory operand, and does not write that. */
  readsMemoryOnly = false;
  /** The numbers that its immediate field can stand for, read as signed or as unsigned. */
  leastImmediate = -Infinity;
  mostImmediate = Infinity;
  /** A feature that it needs and the subtarget does not have, or the empty string. */
  lacks = "";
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

const PLAIN_LOADS = new Set<Mnemonic>(["mov", "movss", "movsd", "movaps"]);
const ALIGNED_MOVES = /^v?mov(aps|apd|dqa)$/;
const CONDITIONAL = new Set<Mnemonic>(["j", "set", "cmov"]);
const STEM_TRAITS: Readonly<Partial<Record<Mnemonic, number>>> = {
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
  opcode.expand = expand;
  return opcode;
}

function traitsOf(stem: Mnemonic, entry: Instruction): number {
  let traits = STEM_TRAITS[stem] ?? 0;
  if (stem === "jmp") traits |= entry.form === "l" ? OpcodeTrait.Jump : OpcodeTrait.IndirectJump;
  if (entry.vectorIndexSize > 0) traits |= OpcodeTrait.ReadsAddressLate;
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

/** What an input of an instruction is. A list of them is a number with `Bits` for each, the first lowest. */
export const InputKind = { General: 1, Vector: 2, Memory: 3, Immediate: 4, Bits: 3, Mask: 7 } as const;

const INPUT_KINDS: Readonly<Record<string, number>> = { r: 1, c: 1, x: 2, z: 2, m: 3, i: 4 };

/** The kinds of the operands other than a register that is only written; -1 if it has some that go unnamed. */
function inputsOf({ operands, implicitReads }: Instruction): number {
  const inputs = operands.filter(({ kind, isRead }) => isRead || kind === "m");
  if ((implicitReads & ~(1 << SP)) !== 0 || inputs.some(({ kind }) => !(kind in INPUT_KINDS))) return -1;
  return inputs.reduce((kinds, { kind }, i) => kinds | (INPUT_KINDS[kind] << (InputKind.Bits * i)), 0);
}

/** The forms of one mnemonic at one width. */
export class Family {
  readonly stem: Mnemonic;
  /** Whether the inputs of its forms that have two may be exchanged. */
  readonly commutes: boolean;
  private readonly set: InstructionSet;
  private readonly width: number;
  private readonly written: readonly Instruction[];
  private readonly byForm = new Map<string, X86Opcode>();
  private readonly byInputs = new Map<number, X86Opcode | null>();

  constructor(set: InstructionSet, stem: Mnemonic, width: number) {
    this.set = set;
    this.stem = stem;
    this.width = width;
    this.written = familyOf(stem, width === 256 && stem[0] !== "v" ? 0 : width);
    this.commutes = this.written.some((entry) => entry.isCommutative);
  }

  inForm(form: string): X86Opcode {
    return this.byForm.get(form) ?? this.add(form);
  }

  /** The form whose inputs have these kinds, if there is one. */
  taking(inputs: number): X86Opcode | null {
    let opcode = this.byInputs.get(inputs);
    if (opcode === undefined) {
      const entry = this.written.find((each) => inputsOf(each) === inputs);
      opcode = entry === undefined ? null : this.inForm(entry.form);
      this.byInputs.set(inputs, opcode);
    }
    return opcode;
  }

  private add(form: string): X86Opcode {
    const { set, stem, width } = this;
    const written = this.written.find((entry) => entry.form === form);
    if (written === undefined) throw new Error(`the x86 table has no ${stem} of width ${width} and form '${form}'`);
    const entry = (set.features.has("avx") ? this.vexFormOf(written) : undefined) ?? written;
    const opcode = describe(set, stem, written, entry);
    opcode.width = width;
    if (entry.width !== width) opcode.lacks = "a 256-bit form";
    this.byForm.set(form, opcode);
    return opcode;
  }

  private vexFormOf({ form, merges, operands: [first] }: Instruction): Instruction | undefined {
    const { stem, width } = this;
    const gainsOperand = merges || (first?.kind === "x" && first.isRead && first.isWritten);
    const wanted = (gainsOperand ? "x" : "") + form.replace("z", "x");
    const onFloats = width === 256 && !this.set.features.has("avx2") ? FLOAT_LOGIC[stem] : undefined;
    return familyOf(`v${onFloats ?? stem}`, width).find((entry) => entry.form === wanted);
  }
}

/** AVX alone has the logic of 256 bits only under the names for floats. */
const FLOAT_LOGIC: Partial<Record<Mnemonic, Mnemonic>> = { pand: "andps", pandn: "andnps", por: "orps", pxor: "xorps" };

/** Whether an instruction only writes its first register, and its other two may trade places so that either is in memory. */
export function exchangesSources({ isCommutative, form, operands, memoryTwins }: Instruction): boolean {
  return isCommutative && form === "xxx" && !operands[0].isRead && memoryTwins[1] < 0;
}

/** Appends the constraints of one named operand, and returns the position of the first. */
function constrain(set: InstructionSet, entry: Instruction, index: number, constraints: Constraint[]): number {
  const { kind, size, isRead, isWritten } = entry.operands[index];
  const position = constraints.length;
  if (kind === "c" || kind === "z") return constraints.push(fixedUse(kind === "c" ? CX : XMM0)) - 1;
  if (kind !== "r" && kind !== "x") return -1;
  const twin = INSTRUCTIONS[entry.memoryTwins[index === 1 && exchangesSources(entry) ? 2 : index]];
  const memoryBytes = twin?.needs.every((name) => set.features.has(name as Feature)) ? twin.memorySize : 0;
  // With a VEX prefix, only the moves that say so need their memory aligned.
  const memoryAlignment = twin?.needsAlignedMemory || ALIGNED_MOVES.test(entry.stem) ? memoryBytes : 1;
  const mask = kind === "r" && size === 1 ? set.byteRegisters : -1;
  if (isWritten && isRead) {
    // A conditional move commutes by testing the opposite.
    const commutes = entry.isCommutative || entry.stem.startsWith("cmov");
    const commutesWith = commutes && entry.form[1] === kind ? position + 2 : -1;
    constraints.push(Constraint.def({ mask, tiedTo: position + 1, commutesWith }));
  }
  constraints.push((isRead ? Constraint.use : Constraint.def)({ mask, memoryBytes, memoryAlignment }));
  return position;
}

/** The opcode that is asked for as `written`, and encoded as `entry`. */
function describe(set: InstructionSet, stem: Mnemonic, written: Instruction, entry: Instruction): X86Opcode {
  const { operands, immediateSize } = entry;
  const constraints: Constraint[] = [];
  const hasIdleOperand = entry.merges && entry.isVex;
  const positions = operands.map((_, i) => (i === 1 && hasIdleOperand ? -1 : constrain(set, entry, i, constraints)));
  // The lanes that nobody wants are best taken from a register that the instruction waits for anyway.
  if (hasIdleOperand) positions[1] = operands[2].kind === "x" ? positions[2] : 0;
  for (let r = 0; r < 16; r++) if (r !== SP && entry.implicitWrites & (1 << r)) constraints.push(fixedDef(r));
  if (entry.writesXmm0) constraints.push(fixedDef(XMM0));
  for (let r = 0; r < 16; r++) if (r !== SP && entry.implicitReads & (1 << r)) constraints.push(fixedUse(r));

  const name = `${entry === written ? "" : "v"}${stem}${entry.width || ""}.${written.form}`;
  const opcode = new X86Opcode(name, traitsOf(stem, entry), constraints);
  const [first] = operands;
  opcode.entry = entry;
  opcode.stem = stem;
  opcode.form = written.form;
  opcode.isConditional = CONDITIONAL.has(stem);
  opcode.encoded = positions.filter((_, i) => entry.form[i] === "r" || entry.form[i] === "x");
  opcode.positions = operands.length > written.operands.length ? positions.toSpliced(1, 1) : positions;
  opcode.resultClass = first?.kind === "x" ? VECTOR : GENERAL;
  opcode.resultSize = positions[0] >= 0 && first.isWritten ? Math.max(first.size, 4) : 0;
  opcode.isUpdate = opcode.resultSize > 0 && written.operands[0].isRead;
  opcode.readsMemoryOnly = operands.some(({ kind, isWritten }) => kind === "m" && !isWritten);
  opcode.lacks = entry.needs.filter((need) => !set.features.has(need as Feature)).map((need) => `+${need}`)[0] ?? "";
  if (immediateSize > 0 && immediateSize < 8) {
    opcode.leastImmediate = -(2 ** (8 * immediateSize - 1));
    opcode.mostImmediate = 2 ** (entry.width === 64 && immediateSize === 4 ? 31 : 8 * immediateSize) - 1;
  }
  return opcode;
}

/** The opcodes of one subtarget. */
export class InstructionSet {
  readonly wordBits: WordBits;
  readonly features: Features;
  /** The registers whose low byte can be named. */
  readonly byteRegisters: number;
  /** By stem, and then by the bytes of the width. */
  private readonly families = new Map<Mnemonic, Family[]>();

  constructor(wordBits: WordBits, features: Features) {
    this.features = features;
    this.wordBits = wordBits;
    this.byteRegisters = wordBits === 64 ? -1 : LEGACY_BYTE_REGISTERS;
  }

  family(stem: Mnemonic, width: number): Family {
    const family = this.families.get(stem)?.[width >> 3];
    if (family !== undefined) return family;
    if (!this.families.has(stem)) this.families.set(stem, []);
    this.families.get(stem)![width >> 3] = new Family(this, stem, width);
    return this.family(stem, width);
  }

  /** The opcode for a mnemonic in a form, at a width. */
  get<M extends Mnemonic>(stem: M, form: Form<M>, width: Width<M>): X86Opcode {
    return this.family(stem, width).inForm(form);
  }

  /** The same at the width of an instruction that it replaces. */
  inPlaceOf<M extends Mnemonic>({ opcode }: MachineInstruction, stem: M, form: Form<M>): X86Opcode {
    return this.family(stem, (opcode as X86Opcode).width).inForm(form);
  }

  /** `opcode` with memory in place of its named operand numbered `index`. */
  withMemory({ stem, form, width }: X86Opcode, index: number): X86Opcode {
    return this.family(stem as Mnemonic, width).inForm(`${form.slice(0, index)}m${form.slice(index + 1)}`);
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
}
