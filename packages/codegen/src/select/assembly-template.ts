// The text of inline assembly, with its operands spelled out once their registers are known.
import { type DagNode, type IrFunction, unsupported } from "@ordo/core";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { Emission } from "../pipeline/description.ts";

/** The text of a statement, once its instruction has physical registers. */
export type AssemblyText = (instruction: MachineInstruction, emission: Emission) => string;

/** Spells an operand under a modifier letter, which may be empty. `undefined` refuses the modifier. */
export type OperandSpelling = (
  modifier: string,
  instruction: MachineInstruction,
  emission: Emission,
) => string | undefined;

/** `$$`, or `$(att$|intel$)`, which offers a text for each dialect. */
const DIALECTS = /\$\$|\$\((.*?)(?:\$\|.*?)?\$\)/gs;
/** `$$`, `$0`, or an operand number, a modifier or both in braces. */
const PLACEHOLDERS = /\$(?:\$|(\d+)|\{(\d*)(?::(\w+))?\})/g;

/** The name of a `global` node's symbol, with its offset. */
export function spellSymbol({ global, immediate }: DagNode, emission: Emission): string {
  const name = emission.emitter.output.name(emission.symbolOf(global));
  return immediate === 0 ? name : `${name}${immediate > 0 ? "+" : ""}${immediate}`;
}

/** The statement `text` of `owner`. The modifier `uid` gives a number that no other statement has. */
export function fillInAssembly(
  text: string,
  spellings: readonly OperandSpelling[],
  owner: IrFunction,
  comment: string,
): AssemblyText {
  const chosen = text.replace(DIALECTS, (whole, att?: string) => att ?? whole);
  return (instruction, emission) => {
    let uid: string | undefined;
    return chosen.replace(PLACEHOLDERS, (whole, plain?: string, braced?: string, modifier: string = "") => {
      const number = plain ?? braced;
      if (number === undefined) return "$";
      if (modifier === "uid") uid ??= String(emission.emitter.output.newLabel().id);
      const special = new Map([
        ["uid", uid],
        ["comment", comment],
        ["private", ".L"],
      ]);
      const spelled =
        number === "" ? special.get(modifier) : spellings[Number(number)]?.(modifier, instruction, emission);
      if (spelled === undefined) throw unsupported(`the operand ${whole} in inline assembly`, owner);
      return spelled;
    });
  };
}
