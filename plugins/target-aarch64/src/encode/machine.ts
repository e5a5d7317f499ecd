// The machine, as the assembler sees it.
import type { MachineEncoding } from "@ordo/assembler";
import { LR, SP } from "../registers.ts";
import { Parser } from "./parser.ts";
import { NO_OPERATION, RELOCATIONS as R, type Relocation } from "./relocations.ts";

const ABSOLUTE: Readonly<Record<number, Relocation>> = { 2: R.ABS16, 4: R.ABS32, 8: R.ABS64 };
const RELATIVE: Readonly<Record<number, Relocation>> = { 2: R.PREL16, 4: R.PREL32, 8: R.PREL64 };

/** What the assembler must know about the machine. */
export const encoding: MachineEncoding = {
  wordSize: 8,
  functionAlign: { least: 4, preferred: 4 },
  unwind: { returnAddressRegister: LR, onEntry: [["def_cfa", SP, 0]] },
  dataFixup(size, isRelative, modifier) {
    if (modifier === "") return (isRelative ? RELATIVE : ABSOLUTE)[size];
    return modifier === "PLT" && isRelative && size === 4 ? R.PLT32 : undefined;
  },
  newParser: (output, expressions) => new Parser(output, expressions),
  fillCode(out, count) {
    out.zeros(count % 4);
    for (let i = 4; i <= count; i += 4) out.integer(NO_OPERATION, 4);
  },
};
