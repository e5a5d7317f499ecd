// Reads loads and stores of one register or two, in every addressing mode.
import type { Expression } from "@ordo/assembler";
import { EXTENSIONS } from "../instructions/fields.ts";
import { Indexing, isShortOffset, TRANSFERS } from "../instructions/transfers.ts";
import { registerNamed, SP } from "../registers.ts";
import { DIGITS } from "./aliases.ts";
import type { Assembler } from "./assembler.ts";

const ACCESS = /^(ld|st)(r|ur|p)(\w*) (\w+)(?:,(\w+))?,\[(\w+)(.*)$/;
const OFFSET = new RegExp(`^(?:\\]|,#?(-?)(${DIGITS})\\](!?)|\\],#?(-?)(${DIGITS}))$`);
const INDEX = /^,([wx]\d+)(?:,(lsl|[us]xtw)(?:#?(\d))?)?\]$/;

/** Writes the access that `text` spells, and says whether it is one. `@` stands for the low bits of `symbol`. */
export function parseAccess(assembler: Assembler, text: string, symbol: Expression | undefined): boolean {
  const [, direction, form, suffix, firstName, secondName, baseName, rest] = ACCESS.exec(text) ?? [];
  const opcode = TRANSFERS.find(
    ({ name, bank }) => name === `${direction}r${suffix}` && registerNamed(firstName, bank) !== undefined,
  );
  const base = registerNamed(baseName, "X", true);
  if (opcode === undefined || base === undefined || (form === "p") !== (secondName !== undefined)) return false;
  const first = registerNamed(firstName, opcode.bank)!;

  const [, indexName, extension = "lsl", amount = "0"] = INDEX.exec(rest) ?? [];
  const index = registerNamed(indexName, extension === "lsl" ? "X" : "W");
  if (form === "r" && index !== undefined && (amount === "0" || 2 ** Number(amount) === opcode.bytes)) {
    assembler.accessIndexed(
      opcode,
      first,
      base,
      index,
      Math.max(EXTENSIONS.indexOf(extension as "uxtw"), 0),
      amount !== "0",
    );
    return true;
  }
  if (form === "r" && rest === ",@]" && symbol !== undefined) {
    assembler.accessInPage(opcode, first, base, symbol);
    return true;
  }

  const [whole, sign, digits, mark, laterSign, laterDigits] = OFFSET.exec(rest) ?? [];
  const offset = (sign || laterSign ? -1 : 1) * Number(digits ?? laterDigits ?? 0);
  const mode = mark ? Indexing.Before : laterDigits ? Indexing.After : Indexing.Offset;
  const second = registerNamed(secondName, opcode.bank);
  const isShort = isShortOffset(offset);
  // The machine does not say what happens where one register is written twice.
  if (whole === undefined || (mode !== Indexing.Offset && base !== SP && (first === base || second === base)))
    return false;
  if (form === "p") {
    if (second === undefined || !opcode.pair?.fits(offset) || (opcode.isLoad && first === second)) return false;
    assembler.accessPair(opcode.pair, [first, second], base, offset, mode);
  } else if (form === "r" && mode === Indexing.Offset && opcode.fits(offset))
    assembler.accessAt(opcode, first, base, offset);
  else if (form === "r" && isShort) assembler.accessStepping(opcode, first, base, offset, mode);
  else if (mode === Indexing.Offset && isShort) assembler.accessUnscaled(opcode, first, base, offset);
  else return false;
  return true;
}
