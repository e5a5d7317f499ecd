// The one table behind selection, encoding, printing and parsing. A mnemonic's rows are expanded when it is first
// looked up at a width, so a compilation pays only for the instructions that it uses. Opcodes are numbered in that
// order, and no output depends on their values.
import { AVX_ROWS, vexRowsOf } from "./avx.ts";
import { expandRow, type Instruction } from "./instruction.ts";
import { INTEGER_ROWS, SYSTEM_ROWS } from "./integer.ts";
import type { Row, Rows } from "./row.ts";
import type { Form, Mnemonic, Width } from "./signatures.ts";
import { SSE_ROWS } from "./sse.ts";
import { X87_ROWS } from "./x87.ts";

const PARTS: readonly Rows[] = [INTEGER_ROWS, SSE_ROWS, X87_ROWS, SYSTEM_ROWS, AVX_ROWS];
const WIDTHS = [0, 8, 16, 32, 64, 256];

const numbered: Instruction[] = [];
/** By mnemonic and width. */
const families = new Map<string, Instruction[]>();

/** The instructions that have been looked up, by opcode. */
export const INSTRUCTIONS: readonly Instruction[] = numbered;

function writtenRowsOf(mnemonic: string): readonly Row[] | undefined {
  return PARTS.find((part) => Object.hasOwn(part, mnemonic))?.[mnemonic];
}

function rowsOf(mnemonic: string, width: number): readonly Row[] {
  const legacy = mnemonic.slice(1) as keyof typeof SSE_ROWS;
  const isDerived = mnemonic[0] === "v" && Object.hasOwn(SSE_ROWS, legacy);
  return writtenRowsOf(mnemonic) ?? (isDerived ? vexRowsOf(legacy, SSE_ROWS[legacy], width) : []);
}

/** Every instruction of a mnemonic, which is written without suffix or condition, in the table's order. */
export function instructionsOf(mnemonic: string): readonly Instruction[] {
  if (rowsOf(mnemonic, 0).length === 0) return [];
  return WIDTHS.flatMap((width) => familyOf(mnemonic, width)).sort((a, b) => a.row - b.row);
}

/** The instructions of a mnemonic at one width. */
export function familyOf(mnemonic: string, width: number): readonly Instruction[] {
  const key = `${mnemonic} ${width}`;
  let family = families.get(key);
  if (family !== undefined) return family;
  family = [];
  for (const [index, row] of rowsOf(mnemonic, width).entries()) {
    for (const instruction of expandRow(mnemonic, row, width)) {
      if (sibling(family, instruction, instruction.form) !== undefined) continue;
      instruction.opcode = numbered.push(instruction) - 1;
      instruction.row = index;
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
    if (twin !== undefined) instruction.memoryTwins[i] = twin.opcode;
  }
}

/** The opcode of a mnemonic at a width and in a form. For `j`, `set` and `cmov`, add the condition to it. */
export function op<M extends Mnemonic>(mnemonic: M, width: Width<M>, form: Form<M>): number {
  const instruction = familyOf(mnemonic, width).find((each) => each.form === form);
  if (instruction === undefined)
    throw new Error(`the x86 table has no ${mnemonic} of width ${width} and form '${form}'`);
  return instruction.opcode;
}

/** The whole table. */
export function allInstructions(): Instruction[] {
  const derived = Object.keys(SSE_ROWS).map((mnemonic) => `v${mnemonic}`);
  return [...new Set([...PARTS.flatMap(Object.keys), ...derived])].flatMap(instructionsOf);
}
