// How the operands of inline assembly are spelled.
import { type OperandSpelling, type Register, spellSymbol } from "@ordo/codegen";
import { type DagNode, types } from "@ordo/core";
import { type WordBits, XMM0 } from "../description/registers.ts";
import { HIGH_BYTE, registerName, vectorName } from "../instructions/index.ts";

const MODIFIER_SIZES: Readonly<Record<string, number>> = { b: 1, w: 2, k: 4, q: 8, x: 16, t: 32 };

/** The name of a register that holds `size` bytes, unless the modifier asks for another part of it. */
export function spellRegister(register: Register, size: number, modifier: string, wordBits: WordBits): string {
  const word = wordBits / 8;
  if (register >= XMM0)
    return `%${vectorName(register, modifier === "x" || modifier === "t" ? MODIFIER_SIZES[modifier] : size)}`;
  if (modifier === "h") return `%${registerName(HIGH_BYTE + 4 + register, 1)}`;
  if (modifier === "a") return `(%${registerName(register, word)})`;
  return (modifier === "V" ? "" : "%") + registerName(register, Math.min(MODIFIER_SIZES[modifier] ?? size, word));
}

/** Spells an `int` or a `global`. */
export function spellImmediate(value: DagNode): OperandSpelling {
  return (modifier, _, emission) => {
    const prefix = ["c", "n", "P", "a", "p"].includes(modifier) ? "" : "$";
    if (value.kind === "int")
      return prefix + (modifier === "n" ? -value.signed : value.type === types.i1 ? value.value : value.signed);
    return prefix + spellSymbol(value, emission);
  };
}
