// Improvements that depend on the registers chosen, or on which flags are still wanted. One backward walk over a block
// knows those flags exactly, since none is live from one block into another.
import { Address, type MachineBlock, MachineInstruction, OpcodeTrait, type Register } from "@ordo/codegen";
import { SP, XMM0 } from "../description/registers.ts";
import type { Mnemonic } from "../instructions/index.ts";
import { isDeadAfter, reads, writes } from "./liveness.ts";
import { type InstructionSet, isX86, type Peephole, type X86Opcode } from "./opcodes.ts";
import { fuseUpdate } from "./updates.ts";

const CARRY = 1;
const OVERFLOW = 2;
/** The zero, sign and parity flags, which describe the result alone. */
const RESULT = 4;
const ALL_FLAGS = CARRY | OVERFLOW | RESULT;

/** The flags that each pair of conditions reads. */
const FLAGS_READ = [OVERFLOW, CARRY, RESULT, CARRY | RESULT, RESULT, RESULT, OVERFLOW | RESULT, OVERFLOW | RESULT];

/** The flags that an instruction leaves just as a comparison of its result with zero would. */
// biome-ignore format: one family a line
const FLAGS_LIKE_TEST: Partial<Record<Mnemonic | "", number>> = {
  and: ALL_FLAGS, or: ALL_FLAGS, xor: ALL_FLAGS, andn: ALL_FLAGS, popcnt: ALL_FLAGS,
  add: RESULT, sub: RESULT, adc: RESULT, sbb: RESULT, neg: RESULT, shl: RESULT, shr: RESULT, sar: RESULT,
  blsr: RESULT, blsi: RESULT, bzhi: RESULT,
};

/** How far back to look for an instruction that has already set the flags. */
const WINDOW = 8;

const SETS_FLAGS = OpcodeTrait.WritesFlags | OpcodeTrait.Call;
const TOUCHES_FLAGS = SETS_FLAGS | OpcodeTrait.ReadsFlags | OpcodeTrait.Branch;

/** The instruction that last set the flags, unless an operand of `compare` has changed since. */
function lastFlagSetter(compare: MachineInstruction): MachineInstruction | null {
  const { registers } = compare;
  let at = compare.previous;
  for (let steps = 0; at !== null && steps < WINDOW; steps++, at = at.previous) {
    if (!isX86(at.opcode) || at.opcode.entry === null) return null;
    if (at.has(SETS_FLAGS)) return at;
    if (writes(at, registers[0]) || (registers.length > 1 && writes(at, registers[1]))) return null;
  }
  return null;
}

/** Whether the wanted flags already hold what `compare`, which has no memory operand, would put there. */
function isRedundant(compare: MachineInstruction, wanted: number): boolean {
  const setter = lastFlagSetter(compare);
  if (setter === null || setter.registers[0] !== compare.registers[0] || setter.target !== compare.target) return false;
  if (setter.opcode === compare.opcode) {
    return setter.immediate === compare.immediate && setter.registers.at(-1) === compare.registers.at(-1);
  }
  const [made, tested] = [setter.opcode as X86Opcode, compare.opcode as X86Opcode];
  if (!isTestOfZero(compare) || made.width !== tested.width || made.form[0] !== "r" || made.form === "rc") return false;
  const isShiftByNothing = made.stem[0] === "s" && made.form === "ri" && Number(setter.immediate) % 32 === 0;
  return !isShiftByNothing && (wanted & ~(FLAGS_LIKE_TEST[made.stem] ?? 0)) === 0;
}

function isTestOfZero(instruction: MachineInstruction): boolean {
  const { stem, form } = instruction.opcode as X86Opcode;
  return stem === "cmp" && form === "ri" && instruction.immediate === 0 && instruction.target === null;
}

/** The address that `instruction` computes, if its first operand is read from `source`. */
function asAddress(instruction: MachineInstruction, source: Register): Address | null {
  const { stem, form } = instruction.opcode as X86Opcode;
  const { registers, immediate } = instruction;
  if (instruction.target !== null) return null;
  if (stem === "add" && form === "ri") return new Address(source, immediate as number);
  const address = new Address(source);
  if (stem === "add" && form === "rr") address.index = registers[2] === registers[0] ? source : registers[2];
  else if (stem === "shl" && form === "ri" && immediate === 1) address.index = source;
  else return null;
  return address.index === SP ? null : address;
}

/** `mov a, d; add b, d` is `lea (a,b), d`. */
function mergeMoveIntoLea(set: InstructionSet, block: MachineBlock, instruction: MachineInstruction): boolean {
  const move = instruction.previous;
  const { width } = instruction.opcode as X86Opcode;
  if (move === null || width < 32 || move.registers[0] !== instruction.registers[0]) return false;
  const moved = move.opcode;
  if (!isX86(moved) || moved.stem !== "mov" || moved.form !== "rr" || moved.width < width) return false;
  const address = asAddress(instruction, move.registers[1]);
  if (address === null) return false;
  instruction.become(set.inPlaceOf(instruction, "lea", "rm"), [move.registers[0]]);
  instruction.address = address;
  instruction.immediate = 0;
  block.remove(move);
  return true;
}

/** An `lea` that only adds to its own destination is a shorter `add`. */
function simplifyLea(set: InstructionSet, _: MachineBlock, instruction: MachineInstruction, wanted: number): void {
  const { base, index, scale, displacement, symbol } = instruction.address!;
  const target = instruction.registers[0];
  if (wanted !== 0 || symbol !== null || base < 0) return;
  if (index < 0 && displacement === 0) instruction.become(set.inPlaceOf(instruction, "mov", "rr"), [target, base]);
  else if (displacement === 0 && scale === 1 && (base === target || index === target)) {
    instruction.become(set.inPlaceOf(instruction, "add", "rr"), [target, target, base === target ? index : base]);
  } else return;
  instruction.address = null;
}

function improveAddition(
  set: InstructionSet,
  block: MachineBlock,
  instruction: MachineInstruction,
  wanted: number,
): void {
  if (wanted === 0 && mergeMoveIntoLea(set, block, instruction)) return;
  const { form, width } = instruction.opcode as X86Opcode;
  const { immediate, registers } = instruction;
  if (form[1] !== "i" || instruction.target !== null || (wanted & CARRY) !== 0) return;
  if (immediate === 1 || immediate === -1)
    instruction.become(set.inPlaceOf(instruction, immediate === 1 ? "inc" : "dec", form === "ri" ? "r" : "m"));
  else if (immediate === 128 && width > 8) {
    instruction.become(set.inPlaceOf(instruction, "sub", form === "ri" ? "ri" : "mi"), registers);
    instruction.immediate = -128;
  }
}

/** The instruction before `reader` that sets the flags, if `register` can be cleared just before that one. */
function placeToClear(reader: MachineInstruction, register: Register): MachineInstruction | null {
  let at = reader.previous;
  for (let steps = 0; at !== null && steps < WINDOW; steps++, at = at.previous) {
    if (!isX86(at.opcode) || at.opcode.entry === null || at.has(OpcodeTrait.Call)) return null;
    if (reads(at, register) || writes(at, register)) return null;
    if (at.has(SETS_FLAGS) && !at.has(OpcodeTrait.ReadsFlags)) return at;
  }
  return null;
}

/** Clears `register` with `xor`, early enough to leave the flags for `reader`. False if there is no such place. */
function clearEarly(set: InstructionSet, block: MachineBlock, reader: MachineInstruction, register: Register): boolean {
  const place = placeToClear(reader, register);
  if (place === null) return false;
  const clear = new MachineInstruction(set.get("xor", "rr", 32), [register, register, register]);
  clear.location = place.location;
  block.insert(clear, place);
  return true;
}

/** `set` into a register that is already clear needs no extension, and does not wait for that register's last value. */
function absorbExtension(set: InstructionSet, block: MachineBlock, save: MachineInstruction): void {
  const extension = save.next;
  if (extension?.opcode !== set.get("movzb", "rr", 32) || extension.registers[1] !== save.registers[0]) return;
  const [target, source] = extension.registers;
  if (target !== source && (!set.hasByte(target) || !isDeadAfter(block, extension, source))) return;
  if (!clearEarly(set, block, save, target)) return;
  save.registers[0] = target;
  block.remove(extension);
}

/** `xor` is shorter than a `mov` of zero. */
function clearWithXor(set: InstructionSet, block: MachineBlock, move: MachineInstruction, wanted: number): boolean {
  if (move.immediate !== 0 || move.target !== null) return true;
  const register = move.registers[0];
  if (wanted !== 0) return !clearEarly(set, block, move, register);
  move.become(set.get("xor", "rr", 32), [register, register, register]);
  return true;
}

/** Selection leaves a mask of one byte as `and` where the register may have no byte. If it has, `movzb` is better. */
function extendInsteadOfMask(set: InstructionSet, block: MachineBlock, and: MachineInstruction, wanted: number): void {
  if (wanted !== 0 || and.immediate !== 0xff) return;
  const [target] = and.registers;
  const move = and.previous;
  const isCopied = move?.opcode === set.get("mov", "rr", 32) && move.registers[0] === target;
  const source = isCopied && set.hasByte(move.registers[1]) ? move.registers[1] : target;
  if (!set.hasByte(source)) return;
  and.become(set.get("movzb", "rr", 32), [target, source]);
  and.immediate = 0;
  if (source !== target) block.remove(move!);
}

/** A mask of the low seven bits gives the same flags on a byte, with a shorter immediate. */
function narrowTest(set: InstructionSet, test: MachineInstruction): void {
  const { immediate, registers } = test;
  if (set.hasByte(registers[0]) && immediate >= 0 && immediate < 128) test.become(set.get("test", "ri", 8));
}

/** These keep the other lanes of their destination, and so would wait for whatever last wrote it. */
function breakFalseDependence(set: InstructionSet, block: MachineBlock, instruction: MachineInstruction): void {
  const [target, source] = instruction.registers;
  if (source === target || (source >= XMM0 && set.features.has("avx"))) return;
  block.insert(new MachineInstruction(set.get("xorps", "xx", 0), [target, target, target]), instruction);
}

function improveComparison(set: InstructionSet, _: MachineBlock, compare: MachineInstruction, wanted: number): boolean {
  if (isRedundant(compare, wanted)) return false;
  const { stem, form } = compare.opcode as X86Opcode;
  const register = compare.registers[0];
  if (stem === "test" && form === "ri") narrowTest(set, compare);
  else if (isTestOfZero(compare)) compare.become(set.inPlaceOf(compare, "test", "rr"), [register, register]);
  return true;
}

function improveShift(set: InstructionSet, block: MachineBlock, shift: MachineInstruction, wanted: number): void {
  if (shift.immediate !== 1 || (wanted === 0 && mergeMoveIntoLea(set, block, shift))) return;
  const register = shift.registers[0];
  shift.become(set.inPlaceOf(shift, "add", "rr"), [register, register, register]);
}

function peepholeFor({ stem, form }: X86Opcode): Peephole | null {
  switch (stem) {
    case "mov":
      if (form === "mr") return (set, block, store) => !fuseUpdate(set, block, store);
      return form === "ri" ? clearWithXor : null;
    case "set":
      return form === "r" ? absorbExtension : null;
    case "cmp":
    case "test":
    case "ucomiss":
    case "ucomisd":
      return form.includes("m") ? null : improveComparison;
    case "add":
      return improveAddition;
    case "shl":
      return form === "ri" ? improveShift : null;
    case "and":
      return form === "ri" ? extendInsteadOfMask : null;
    case "lea":
      return simplifyLea;
    case "cvtsi2ss":
    case "cvtsi2sd":
    case "cvtss2sd":
    case "cvtsd2ss":
    case "sqrtss":
    case "sqrtsd":
    case "roundss":
    case "roundsd":
      return breakFalseDependence;
    default:
      return null;
  }
}

/** Applies the peepholes to a block whose registers are physical. Returns whether it has an instruction to expand. */
export function applyPeepholes(set: InstructionSet, block: MachineBlock): boolean {
  let wanted = 0;
  let hasExpansions = false;
  for (let at = block.last; at !== null; at = at.previous) {
    let opcode = at.opcode;
    if (!isX86(opcode)) continue;
    if (opcode.peephole === undefined) opcode.peephole = peepholeFor(opcode);
    if (opcode.peephole !== null) {
      if (opcode.peephole(set, block, at, wanted) === false) {
        block.remove(at);
        continue;
      }
      opcode = at.opcode;
    } else if (opcode.expand !== null) hasExpansions = true;
    const { traits } = opcode;
    if ((traits & TOUCHES_FLAGS) === 0) continue;
    if ((traits & SETS_FLAGS) !== 0) wanted = 0;
    if ((opcode as X86Opcode).isConditional) wanted |= FLAGS_READ[at.condition >> 1];
    else if ((traits & OpcodeTrait.ReadsFlags) !== 0) wanted = ALL_FLAGS;
  }
  return hasExpansions;
}
