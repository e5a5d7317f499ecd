// The two register classes. A general register's number is the one that instructions encode, and a vector's is 32 more.
import type { Register, RegisterFile } from "@ordo/codegen";
import type { Type } from "@ordo/core";

/** The class of the general registers. */
export const GENERAL = 0;
/** The class of the registers for floats and vectors. */
export const VECTOR = 1;
/** The first of those. */
export const V0 = 32;
/** Never allocated: sequences of instructions keep their intermediate values in these, and so may linkers. */
export const [SCRATCH, SECOND_SCRATCH] = [16, 17];
/** As in the machine, the stack pointer and zero share a number, and the operand's place decides which is meant. */
export const [FP, LR, SP, ZERO] = [29, 30, 31, 31];

const range = (first: number, last: number): number[] => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** What a call destroys, for each class. It also destroys the upper halves of v8 to v15. */
export const CALL_CLOBBERS: readonly number[] = [0xffff, ~0xff00];

/** The class that holds values of a legal type. */
export const classOf = (type: Type): number => (type.kind === "int" ? GENERAL : VECTOR);

/** The bits of the register that holds a value of a legal type. Those above a narrow integer's may be anything. */
export const widthOf = (type: Type): number => (type.kind === "vector" ? 128 : Math.max(type.bits, 32));

/** x18 is left to the platform. */
export const registers: RegisterFile = {
  classes: [
    {
      names: [...range(0, 30).map((index) => `x${index}`), "sp/zr"],
      order: [...range(8, 15), ...range(0, 7), ...range(19, 28)],
      calleeSaved: 0x3ff80000,
      size: 8,
      canSwap: false,
    },
    {
      names: range(0, 31).map((index) => `v${index}`),
      order: [...range(0, 7), ...range(16, 31), ...range(8, 15)],
      calleeSaved: 0xff00,
      size: 16,
      preservedSize: 8,
      canSwap: false,
    },
  ],
  classOf,
  spillSizeOf: (type) => widthOf(type) / 8,
};

/** The number that unwind tables know a register by. */
export const dwarfNumber = (register: Register): number => (register < V0 ? register : 64 + register - V0);

/** How assembly names a register in a bank: `W`, `X`, `B`, `H`, `S`, `D`, `Q` or `V`. */
export function registerName(bank: string, register: Register, allowsStackPointer = false): string {
  if (register !== SP) return bank.toLowerCase() + (register & 31);
  return allowsStackPointer ? (bank === "W" ? "wsp" : "sp") : `${bank.toLowerCase()}zr`;
}

/** The register that has this name in a bank, if any does. */
export function registerNamed(
  name: string | undefined,
  bank: string,
  allowsStackPointer = false,
): Register | undefined {
  const index = Number(/\d+$/.exec(name ?? "")?.[0] ?? SP);
  const register = bank === "W" || bank === "X" ? index : V0 + index;
  return index <= 31 && registerName(bank, register, allowsStackPointer) === name ? register : undefined;
}
