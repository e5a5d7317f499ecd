// Finds the table's instruction for a written one. GNU as accepts more spellings than the printer uses: other names,
// no suffix where a register gives the size, and operands that go without saying.

import { isAbsolute } from "@ordo/assembler";
import { CompileError } from "@ordo/core";
import { CONDITIONS, type Instruction, type Operand } from "../instructions/index.ts";
import { instructionsOf } from "../instructions/table.ts";
import type { WrittenOperand } from "./operands.ts";

/** An instruction with the operands that match its own, destination first. */
export interface Match {
  readonly instruction: Instruction;
  readonly operands: readonly WrittenOperand[];
}

// biome-ignore format: one family a line
const OTHER_NAMES = new Map(Object.entries({
  repe: "rep", repz: "rep", repnz: "repne", wait: "fwait", ud2a: "ud2",
  cbw: "cbtw", cwde: "cwtl", cdqe: "cltq", cwd: "cwtd", cdq: "cltd", cqo: "cqto",
  movzx: "movzb movzw", movsx: "movsb movsw movsl", movsxd: "movsl", movd: "movd movq", vmovd: "vmovd vmovq",
  retl: "ret", retq: "ret", leavel: "leave", leaveq: "leave", calll: "calll call", callq: "callq call", jmpq: "jmpq jmp",
  sal: "shl", salb: "shlb", salw: "shlw", sall: "shll", salq: "shlq",
  fildq: "fildll", fistpq: "fistpll", fisttpq: "fisttpll", fucompi: "fucomip", fcompi: "fcomip",
}));

// biome-ignore format: one condition a group
const OTHER_CONDITIONS = new Map(Object.entries({
  c: "b", nae: "b", nb: "ae", nc: "ae", z: "e", nz: "ne", na: "be", nbe: "a",
  pe: "p", po: "np", nge: "l", nl: "ge", ng: "le", nle: "g",
}));

/** By their immediates. Those past the first eight need VEX. */
const FLOAT_PREDICATES = (
  "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true eq_os lt_oq le_oq unord_s neq_us nlt_uq " +
  "nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us"
).split(" ");
const SUFFIX_WIDTHS = new Map(Object.entries({ b: 8, w: 16, l: 32, q: 64, x: 0, y: 256 }));

const immediate = (value: number): WrittenOperand => ({ kind: "i", value: { addend: BigInt(value) } });
const stackRegister = (number: number): WrittenOperand => ({ kind: "s", number, size: 10 });
const COUNT_REGISTER: WrittenOperand = { kind: "r", number: 1, size: 1 };

/** The instructions that a name means, if it has no suffix. */
function withStem(name: string): readonly Instruction[] {
  const [, family, written] = /^(j|set|cmov)(.+)$/.exec(name) ?? [];
  const condition = OTHER_CONDITIONS.get(written) ?? written;
  const isConditional = CONDITIONS.includes(condition);
  const stem = isConditional ? family + condition : name;
  return instructionsOf(isConditional ? family : name).filter((instruction) => instruction.stem === stem);
}

function named(name: string): Instruction[] {
  const width = SUFFIX_WIDTHS.get(name.at(-1)!);
  const suffixed = width === undefined ? [] : withStem(name.slice(0, -1));
  return [
    ...withStem(name),
    ...suffixed.filter(
      (each) =>
        (each.width === width && (width % 256 !== 0 || name.startsWith("vcvt"))) ||
        (width === 8 && name.startsWith("set")),
    ),
  ];
}

/** The lists of operands that the written ones may be short for. */
function completions(name: string, operands: readonly WrittenOperand[]): (readonly WrittenOperand[])[] {
  const [top, second] = [stackRegister(0), stackRegister(1)];
  if (/^(?:r[oc][lr]|s[ah][lr])[bwlq]?$/.test(name)) return [[...operands, immediate(1)]];
  if (/^sh[lr]d/.test(name)) return [[...operands, COUNT_REGISTER]];
  if (/^(?:p?blendv|sha256rnds2)/.test(name)) return [[...operands, { kind: "x", number: 0, size: 16 }]];
  if (/^imul/.test(name) && operands[1]?.kind === "i") return [[operands[0], ...operands]];
  if (/^f(?:add|mul|subr?|divr?)p$/.test(name)) return [[operands[0] ?? second, top]];
  if (/^f(?:xch|ucomp?)$/.test(name) && operands.length === 0) return [[second]];
  if (/^f(?:u?comi|u?compi)/.test(name) && operands.length === 0) return [[top, second]];
  return name[0] === "f" ? [[top, ...operands]] : [];
}

function fits(instruction: Instruction, wanted: Operand, operand: WrittenOperand): boolean {
  switch (wanted.kind) {
    case "l":
      return operand.kind === "m" && operand.isLabel;
    case "t":
      return operand.kind === "s" && operand.number === 0;
    case "a":
    case "c":
    case "d":
      return operand.kind === "r" && operand.size === wanted.size && operand.number === "acd".indexOf(wanted.kind);
    case "r":
      return operand.kind === "r" && operand.size === wanted.size && operand.number >= 0;
    case "x":
      return operand.kind === "x" && operand.size === wanted.size;
    case "z":
      return operand.kind === "x" && operand.size === 16 && operand.number === 0;
    case "m":
      return operand.kind === "m" && operand.vectorIndexSize === instruction.vectorIndexSize;
    case "i": {
      if (operand.kind !== "i") return false;
      const limit = 1n << BigInt(8 * wanted.size);
      return (
        wanted.size >= 4 ||
        !isAbsolute(operand.value) ||
        (operand.value.addend < limit && operand.value.addend >= -limit / 2n)
      );
    }
    default:
      return operand.kind === wanted.kind;
  }
}

function differsInSize(first: Instruction, second: Instruction): boolean {
  return (
    (first.isVex ? first.width !== second.width : first.width !== 0 && second.width !== 0) &&
    first.form === second.form &&
    first.mnemonic !== second.mnemonic
  );
}

/** The instruction that `name` means with these operands, which come destination first. */
export function matchInstruction(name: string, written: readonly WrittenOperand[], bits: number): Match {
  const [, vex, predicate, format] = /^(v?)cmp(\w+)([ps][sd])$/.exec(name) ?? [];
  const number = FLOAT_PREDICATES.indexOf(predicate);
  if (number >= 0 && (vex !== "" || number < 8))
    return matchInstruction(`${vex}cmp${format}`, [...written, immediate(number)], bits);
  const [, stem, first, second] = /^(v?pclmul)([lh])q([lh])qdq$/.exec(name) ?? [];
  if (stem !== undefined)
    return matchInstruction(
      `${stem}qdq`,
      [...written, immediate((first === "h" ? 1 : 0) | (second === "h" ? 16 : 0))],
      bits,
    );
  const known = (OTHER_NAMES.get(name) ?? name).split(" ").flatMap(named);
  const candidates = known.filter(({ mode }) => mode === 0 || mode === bits);
  if (known.length === 0) throw new CompileError(`the instruction '${name}' is not supported`);
  if (candidates.length === 0) throw new CompileError(`'${name}' does not exist in ${bits}-bit mode`);
  for (const operands of [written, ...completions(name, written)]) {
    const matches = candidates.filter(
      (each) =>
        each.operands.length === operands.length && each.operands.every((wanted, i) => fits(each, wanted, operands[i])),
    );
    const [instruction] = matches;
    if (instruction === undefined) continue;
    if (matches.some((other) => differsInSize(instruction, other)) && !name.includes("cvtsi2"))
      throw new CompileError(`'${name}' needs a suffix that gives its size`);
    return { instruction, operands };
  }
  throw new CompileError(`'${name}' cannot have these operands`);
}
