// The one table behind selection, encoding, printing and parsing. A mnemonic's rows are expanded when it is first
// looked up, so a compilation pays only for the instructions that it uses. Opcodes are numbered in that order, and
// no output depends on their values.
import { expandRow, type Instruction } from "./instruction.ts";
import { INTEGER_ROWS, SYSTEM_ROWS } from "./integer.ts";
import type { Row } from "./row.ts";
import { SSE_ROWS } from "./sse.ts";
import { X87_ROWS } from "./x87.ts";

const ROWS: readonly Row[] = INTEGER_ROWS.concat(SSE_ROWS, X87_ROWS, SYSTEM_ROWS);
const MNEMONICS = ROWS.map((row) => row[0]);

const numbered: Instruction[] = [];
const families = new Map<string, Instruction[]>();

/** The instructions that have been looked up, by opcode. Every opcode is below 4096. */
export const INSTRUCTIONS: readonly Instruction[] = numbered;

/** Every instruction of a mnemonic, which is written without suffix or condition. */
export function instructionsOf(mnemonic: string): readonly Instruction[] {
  let family = families.get(mnemonic);
  if (family !== undefined) return family;
  family = [];
  for (let row = MNEMONICS.indexOf(mnemonic); row >= 0; row = MNEMONICS.indexOf(mnemonic, row + 1)) {
    for (const instruction of expandRow(ROWS[row])) {
      if (sibling(family, instruction, instruction.form) !== undefined) continue;
      instruction.opcode = numbered.push(instruction) - 1;
      family.push(instruction);
    }
  }
  for (const instruction of family) pairWithMemoryForms(family, instruction);
  if (family.length > 0) families.set(mnemonic, family);
  return family;
}

function sibling(family: readonly Instruction[], { stem, width }: Instruction, form: string): Instruction | undefined {
  for (let i = 0; i < family.length; i++) {
    const other = family[i];
    if (other.width === width && other.stem === stem && other.form === form) return other;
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
  return instructionsOf(mnemonic).find((each) => each.width === width && each.form === form)?.opcode ?? -1;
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
