// Drops the zero extensions and masks that change nothing. Selection sees one block, but an instruction that writes a
// word clears the rest of its register, and a load of a byte all but that, wherever the value is used.
//
// Each virtual register gets a bound on its significant bits, which moves and spills preserve. The bounds start at zero
// and rise, so a loop that only passes bytes round is known to.
import { isVirtual, type MachineFunction, type MachineInstruction, Pseudo, type Register } from "@ordo/codegen";
import { RealOpcode } from "../instructions/opcodes.ts";
import { CONSTANT } from "../instructions/sequences.ts";
import { TransferOpcode } from "../instructions/transfers.ts";
import { ZERO } from "../registers.ts";

const UNKNOWN = 64;
const MOST_ROUNDS = 6;

const lengthOf = (value: number | bigint): number => (value < 2 ** 32 ? 32 - Math.clz32(Number(value)) : UNKNOWN);

/** How many low bits an instruction keeps, if clearing the others is all that it does. */
function keptBits({ opcode, immediate }: MachineInstruction): number {
  if (!(opcode instanceof RealOpcode)) return 0;
  if (opcode.row === "mov") return opcode.size === 32 ? 32 : 0;
  const length = opcode.row === "and#" ? lengthOf(immediate) : 0;
  return length <= 32 && Number(immediate) === 2 ** length - 1 ? length : 0;
}

function boundOf({ opcode, registers, immediate }: MachineInstruction, of: (register: Register) => number): number {
  if (opcode === Pseudo.copy) return of(registers[1]);
  if (opcode === CONSTANT) return lengthOf(immediate);
  if (opcode instanceof TransferOpcode) {
    if (opcode.bank !== "W") return UNKNOWN;
    return opcode.name.startsWith("ldrs") ? 32 : 8 * opcode.bytes;
  }
  if (!(opcode instanceof RealOpcode) || registers.length > opcode.operands.length) return UNKNOWN;
  const whole = opcode.operands[0].bank === "W" ? 32 : UNKNOWN;
  switch (opcode.row) {
    case "cset":
      return 1;
    case "and#":
      return Math.min(lengthOf(immediate), of(registers[1]));
    case "csel":
      return Math.min(Math.max(of(registers[1]), of(registers[2])), whole);
    case "ubfm": {
      const length = (Number(immediate) & 63) - (Number(immediate) >> 6) + 1;
      return length > 0 && length <= 32 ? length : whole;
    }
    default:
      return whole;
  }
}

/** By virtual register; `undefined` if the bounds do not settle soon. */
function findBounds({ blocks, registerLimit }: MachineFunction): Uint8Array | undefined {
  const bounds = new Uint8Array(registerLimit);
  const of = (register: Register): number => (isVirtual(register) ? bounds[register] : register === ZERO ? 0 : UNKNOWN);
  let hasRisen = true;
  const raise = (register: Register, bound: number): void => {
    if (bound <= bounds[register]) return;
    bounds[register] = bound;
    hasRisen = true;
  };
  for (let round = 0; hasRisen && round < MOST_ROUNDS; round++) {
    hasRisen = false;
    for (const block of blocks) {
      for (let at = block.first; at !== null; at = at.next) {
        const { registers, constraints } = at;
        for (let i = 0; i < registers.length; i++)
          if (constraints[i].isDef && bounds[registers[i]] < UNKNOWN)
            raise(registers[i], i === 0 ? boundOf(at, of) : UNKNOWN);
      }
      for (const { target, arguments: passed } of block.successors)
        for (let i = 0; i < passed.length; i++) raise(target.parameters[i], of(passed[i]));
    }
  }
  return hasRisen ? undefined : bounds;
}

/** Runs before allocation. */
export function dropExtensions(fn: MachineFunction): void {
  const masks: MachineInstruction[] = [];
  /** The registers that an instruction of their own writes whole. */
  const computed = new Uint8Array(fn.registerLimit);
  for (const block of fn.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if (keptBits(at) > 0 && isVirtual(at.registers[0]) && isVirtual(at.registers[1])) masks.push(at);
      else if (at.opcode !== Pseudo.copy && at.constraints[0]?.isDef) computed[at.registers[0]] = 1;
    }
  }
  const bounds = masks.length > 0 ? findBounds(fn) : undefined;
  for (const mask of masks) {
    const [target, source] = mask.registers;
    if (bounds === undefined || bounds[source] > keptBits(mask)) continue;
    // A copy that does not widen is free.
    if (computed[source]) fn.widenRegister(source, fn.sizeOf(target));
    mask.become(Pseudo.copy);
    mask.immediate = 0;
  }
}
