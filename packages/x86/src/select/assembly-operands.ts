// The text of inline assembly, with its operands spelled out once their registers are known.
import type { Emission, MachineInstruction, Register } from "@ordo/codegen";
import { type DagNode, type IrFunction, types, unsupported } from "@ordo/core";
import { type WordBits, XMM0 } from "../description/registers.ts";
import { HIGH_BYTE, registerName, vectorName } from "../instructions/index.ts";
import type { AssemblyText } from "../machine/writer.ts";

/** Spells an operand under a modifier letter, which may be empty. */
export type Spelling = (modifier: string, instruction: MachineInstruction, emission: Emission) => string;

const MODIFIER_SIZES: Readonly<Record<string, number>> = { b: 1, w: 2, k: 4, q: 8, x: 16, t: 32 };

/** `$$`, or `$(att$|intel$)`, which offers a text for each dialect. */
const DIALECTS = /\$\$|\$\((.*?)(?:\$\|.*?)?\$\)/gs;
/** `$$`, `$0`, or an operand number, a modifier or both in braces. */
const PLACEHOLDERS = /\$(?:\$|(\d+)|\{(\d*)(?::(\w+))?\})/g;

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
export function spellImmediate(value: DagNode): Spelling {
  return (modifier, _, emission) => {
    const prefix = ["c", "n", "P", "a", "p"].includes(modifier) ? "" : "$";
    if (value.kind === "int")
      return prefix + (modifier === "n" ? -value.signed : value.type === types.i1 ? value.value : value.signed);
    const name = emission.emitter.output.name(emission.symbolOf(value.global));
    const offset = value.immediate === 0 ? "" : `${value.immediate > 0 ? "+" : ""}${value.immediate}`;
    return prefix + name + offset;
  };
}

/** The statement `text` of `owner`. The modifier `uid` gives a number that no other statement has. */
export function fillIn(text: string, spellings: readonly Spelling[], owner: IrFunction): AssemblyText {
  const chosen = text.replace(DIALECTS, (whole, att?: string) => att ?? whole);
  return (instruction, emission) => {
    let uid: string | undefined;
    return chosen.replace(PLACEHOLDERS, (whole, plain?: string, braced?: string, modifier: string = "") => {
      const number = plain ?? braced;
      if (number === undefined) return "$";
      if (modifier === "uid") uid ??= String(emission.emitter.output.newLabel().id);
      const special = new Map([
        ["uid", uid],
        ["comment", "#"],
        ["private", ".L"],
      ]);
      const spelled =
        number === "" ? special.get(modifier) : spellings[Number(number)]?.(modifier, instruction, emission);
      if (spelled === undefined) throw unsupported(`the operand ${whole} in inline assembly`, owner);
      return spelled;
    });
  };
}
