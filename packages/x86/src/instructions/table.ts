// The one table behind selection, encoding, printing and parsing. A mnemonic's rows are expanded when it is first
// looked up at a width, so a compilation pays only for the instructions that it uses. Opcodes are numbered in that
// order, and no output depends on their values.
import { expandRow, type Instruction } from "./instruction.ts";
import { INTEGER_ROWS, SYSTEM_ROWS } from "./integer.ts";
import type { Row } from "./row.ts";
import { SSE_ROWS } from "./sse.ts";
import { X87_ROWS } from "./x87.ts";

const ROWS: readonly Row[] = INTEGER_ROWS.concat(SSE_ROWS, X87_ROWS, SYSTEM_ROWS);
const MNEMONICS = ROWS.map((row) => row[0]);

const WIDTHS = [0, 8, 16, 32, 64];

const numbered: Instruction[] = [];
/** By mnemonic, with or without a width. */
const families = new Map<string, Instruction[]>();

/** The instructions that have been looked up, by opcode. Every opcode is below 4096. */
export const INSTRUCTIONS: readonly Instruction[] = numbered;

/** Every instruction of a mnemonic, which is written without suffix or condition, in the table's order. */
export function instructionsOf(mnemonic: string): readonly Instruction[] {
  if (!families.has(mnemonic) && MNEMONICS.includes(mnemonic)) {
    const all = WIDTHS.flatMap((width) => familyOf(mnemonic, width));
    families.set(
      mnemonic,
      all.sort((a, b) => a.row - b.row),
    );
  }
  return families.get(mnemonic) ?? [];
}

function familyOf(mnemonic: string, width: number): readonly Instruction[] {
  const key = `${mnemonic} ${width}`;
  let family = families.get(key);
  if (family !== undefined) return family;
  family = [];
  for (let row = MNEMONICS.indexOf(mnemonic); row >= 0; row = MNEMONICS.indexOf(mnemonic, row + 1)) {
    for (const instruction of expandRow(ROWS[row], width)) {
      if (sibling(family, instruction, instruction.form) !== undefined) continue;
      instruction.opcode = numbered.push(instruction) - 1;
      instruction.row = row;
      family.push(instruction);
    }
  }
  for (const instruction of family) pairWithMemoryForms(family, instruction);
  families.set(key, family);
  return family;
}

function sibling(family: readonly Instruction[], { stem }: Instruction, form: string): Instruction | undefined {
  for (let i = 0; i < family.length; i++) {
    const other = family[i];
    if (other.stem === stem && other.form === form) return other;
  }
  return undefined;
}

function pairWithMemoryForms(family: readonly Instruction[], instruction: Instruction): void {
  const { form } = instruction;
  if (!instruction.isFoldable || form.includes("m")) return;
  for (let i = 0; i < form.length; i++) {
    if (form[i] !== "r" && form[i] !== "x") continue;
    const twin = sibling(family, instruction, `${form.slice(0, i)}m${form.slice(i + 1)}`);
    if (twin === undefined) continue;
    instruction.memoryTwins[i] = twin.opcode;
    twin.registerTwin = instruction.opcode;
  }
}

/** The opcode of a mnemonic at a width in bits (0 if it takes no suffix) and in a form, or -1 if there is none. */
export function findOp(mnemonic: string, width: number, form: string): number {
  return familyOf(mnemonic, width).find((each) => each.form === form)?.opcode ?? -1;
}

/** As {@link findOp}, for an instruction that must exist. For `j`, `set` and `cmov`, add the condition to it. */
export function op(mnemonic: string, width: number, form: string): number {
  const opcode = findOp(mnemonic, width, form);
  if (opcode < 0) throw new Error(`the x86 table has no ${mnemonic} of width ${width} and form '${form}'`);
  return opcode;
}

/** The whole table. */
export function allInstructions(): Instruction[] {
  return [...new Set(MNEMONICS)].flatMap(instructionsOf);
}
