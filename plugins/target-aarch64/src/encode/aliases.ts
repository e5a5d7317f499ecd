// The other names that assembly has for rows of the instruction table. A statement that is read is rewritten into the
// table's spelling, and one whose operands do not fit its alias is left as it is, to be refused.
import type { Register } from "@ordo/codegen";
import { Condition, encodeMask, NAMED_CONDITIONS } from "../instructions/fields.ts";
import type { RealOpcode } from "../instructions/opcodes.ts";
import { registerName } from "../registers.ts";

/** The digits of a number. One that starts with a zero would be octal. */
export const DIGITS = "(?:0x[\\da-f]+|0|[1-9]\\d*)";

const HINTS = ["nop", "yield", "wfe", "wfi", "sev", "sevl"];
const LANDING_PADS: Readonly<Record<string, number>> = { "": 32, " c": 34, " j": 36, " jc": 38 };
const OPPOSITES: Readonly<Record<string, string>> = {
  add: "sub",
  sub: "add",
  adds: "subs",
  subs: "adds",
  cmp: "cmn",
  cmn: "cmp",
};
const FROM_ZERO: Readonly<Record<string, string>> = { neg: "sub", negs: "subs", ngc: "sbc", ngcs: "sbcs", mvn: "orn" };

// biome-ignore format: one family a line
/** The registers that a program can read outside the kernel. Any other is written by its numbers. */
const SYSTEM_REGISTERS = new Map(Object.entries({
  nzcv: "3_3_c4_c2_0", daif: "3_3_c4_c2_1", dit: "3_3_c4_c2_5", fpcr: "3_3_c4_c4_0", fpsr: "3_3_c4_c4_1", currentel: "3_0_c4_c2_2",
  tpidr_el0: "3_3_c13_c0_2", tpidrro_el0: "3_3_c13_c0_3", ctr_el0: "3_3_c0_c0_1", dczid_el0: "3_3_c0_c0_7",
  cntfrq_el0: "3_3_c14_c0_0", cntpct_el0: "3_3_c14_c0_1", cntvct_el0: "3_3_c14_c0_2", pmccntr_el0: "3_3_c9_c13_0",
  midr_el1: "3_0_c0_c0_0", mpidr_el1: "3_0_c0_c0_5", revidr_el1: "3_0_c0_c0_6",
  id_aa64pfr0_el1: "3_0_c0_c4_0", id_aa64pfr1_el1: "3_0_c0_c4_1", id_aa64isar0_el1: "3_0_c0_c6_0", id_aa64isar1_el1: "3_0_c0_c6_1",
}));

const sizeOf = (register: string): number => (register[0] === "w" ? 32 : 64);

/** The bits of a number of either sign, if the register holds it. */
function bitsOf(register: string, sign: string, digits: string): bigint | undefined {
  const [size, value] = [sizeOf(register), sign ? -BigInt(digits) : BigInt(digits)];
  const bits = BigInt.asUintN(size, value);
  return value === bits || value === BigInt.asIntN(size, value) ? bits : undefined;
}

function moveConstant(target: string, sign: string, digits: string): string | undefined {
  const [size, value] = [sizeOf(target), bitsOf(target, sign, digits)];
  if (value === undefined) return undefined;
  for (const [name, bits] of [
    ["movz", value],
    ["movn", BigInt.asUintN(size, ~value)],
  ] as const) {
    const shift = [0n, 16n, 32n, 48n].find((each) => (bits & ~(0xffffn << each)) === 0n);
    if (shift !== undefined) return `${name} ${target},#${bits >> shift},lsl#${shift}`;
  }
  return encodeMask(value, size) < 0 ? undefined : `orr ${target},${target[0]}zr,#${value}`;
}

function withMask(name: string, registers: string, sign: string, digits: string): string | undefined {
  const value = bitsOf(registers.split(",").at(-1)!, sign, digits);
  if (value === undefined) return undefined;
  return name === "bic"
    ? `and ${registers},#${BigInt.asUintN(sizeOf(registers), ~value)}`
    : `${name} ${registers},#${value}`;
}

/** `length` bits, which go from position `start` to the bottom or, if it `inserts`, the other way. */
function moveField(
  name: string,
  inserts: boolean,
  target: string,
  source: string,
  start: number,
  length: number,
): string | undefined {
  const size = sizeOf(target);
  if (length < 1 || start + length > size) return undefined;
  return `${name} ${target},${source},${inserts ? [(size - start) % size, length - 1] : [start, start + length - 1]}`;
}

function shift(name: string, target: string, source: string, digits: string): string | undefined {
  const amount = Number(digits);
  if (name === "ror") return `extr ${target},${source},${source},#${amount}`;
  return moveField(name === "asr" ? "sbfm" : "ubfm", name === "lsl", target, source, amount, sizeOf(target) - amount);
}

function changeIf(name: string, target: string, source: string, condition: string): string | undefined {
  const code = NAMED_CONDITIONS.get(condition);
  return code === undefined ? undefined : `cs${name} ${target},${source},${source},${Object.keys(Condition)[code ^ 1]}`;
}

type Alias = readonly [pattern: string, rewrite: (...groups: string[]) => string | undefined];
const [GENERAL, UNSIGNED, SIGNED] = ["([wx]\\w+)", `#?(${DIGITS})`, `#?(-?)(${DIGITS})`];

// biome-ignore format: one alias a line
const ALIASES = ([
  ["mov (w?sp,\\w+|\\w+,w?sp)", (operands) => `add ${operands},#0`],
  [`mov ${GENERAL},${SIGNED}`, moveConstant],
  ["mov (v\\d+\\.16b),(v\\d+\\.16b)", (target, source) => `orr ${target},${source},${source}`],
  ["mov (v\\d+\\.\\w\\[.*)", (operands) => `ins ${operands}`],
  ["mov (\\w+,v\\d+\\.[sd]\\[.*)", (operands) => `umov ${operands}`],
  [`(negs?|ngcs?|mvn) ${GENERAL},(.*)`, (name, target, rest) => `${FROM_ZERO[name]} ${target},${target[0]}zr,${rest}`],
  [`mneg ${GENERAL},(.*)`, (target, rest) => `msub ${target},${rest},${target[0]}zr`],
  [`(adds?|subs?|cmp|cmn) (.*),#?-(${DIGITS})`, (name, registers, digits) => (Number(digits) ? `${OPPOSITES[name]} ${registers},#${digits}` : undefined)],
  [`(ands?|orr|eor|tst|bic) ((?:[wx]\\w+,)?[wx]\\w+),${SIGNED}`, withMask],
  [`(lsl|lsr|asr|ror) ${GENERAL},${GENERAL},${UNSIGNED}`, shift],
  [`([us](?=bf(?:x|iz) )|(?=bf(?:xil|i) ))bf(\\w+) ${GENERAL},${GENERAL},${UNSIGNED},${UNSIGNED}`, (sign, kind, target, source, start, length) => moveField(`${sign}bfm`, kind[0] === "i", target, source, Number(start), Number(length))],
  [`([us])xt([bhw]) ${GENERAL},w(\\w+)`, (sign, size, target, source) => moveField(`${sign}bfm`, false, target, target[0] + source, 0, 8 << "bhw".indexOf(size))],
  [`c(inc|inv|neg) ${GENERAL},${GENERAL},(\\w+)`, changeIf],
  [`(tbn?z) x(\\w+),${UNSIGNED},@`, (name, register, bit) => (Number(bit) < 32 ? `${name} w${register},#${bit},@` : undefined)],
  ["b([a-z]{2}) (.*)", (condition, target) => (NAMED_CONDITIONS.has(condition) ? `b.${condition} ${target}` : undefined)],
  [`(${HINTS.join("|")})`, (name) => `hint #${HINTS.indexOf(name)}`],
  ["bti( c| j| jc|)", (kind) => `hint #${LANDING_PADS[kind]}`],
  ["isb sy", () => "isb"],
  ["(mrs \\w+,|msr )(\\w+)(.*)", (start, name, rest) => (SYSTEM_REGISTERS.has(name) ? `${start}s${SYSTEM_REGISTERS.get(name)}${rest}` : undefined)],
  ["(.*\\[\\w+),#?0\\]", (start) => `${start}]`],
] satisfies Alias[]).map(([pattern, rewrite]: Alias) => [new RegExp(`^${pattern}$`), rewrite] as const);

/** A statement in small letters and without spaces between its operands, as the table spells it. */
export function tableSpelling(text: string): string {
  for (const [pattern, rewrite] of ALIASES) {
    const groups = pattern.exec(text)?.slice(1);
    const rewritten = groups && rewrite(...groups);
    if (rewritten !== undefined) return rewritten;
  }
  return text;
}

/** How people write an instruction that moves a bit field or a constant, if they have a name for it. */
export function usualSpelling(
  { row, size, operands }: RealOpcode,
  registers: readonly Register[],
  immediate: number,
): string | undefined {
  const bank = size === 64 ? "X" : "W";
  if (row === "movz" && immediate <= 0xffff) return `mov ${registerName(bank, registers[0])}, #${immediate}`;
  if (!row.endsWith("bfm")) return undefined;
  const [target, source] = [registers[0], registers[operands.length - 1]];
  const both = `${registerName(bank, target)}, ${registerName(bank, source)}`;
  const [rotation, top] = [immediate >> 6, immediate & 63];
  const sign = row.slice(0, -"bfm".length);
  if (top < rotation) {
    const isShift = sign === "u" && top + 1 === rotation;
    return isShift
      ? `lsl ${both}, #${size - rotation}`
      : `${sign}bfi${sign && "z"} ${both}, #${size - rotation}, #${top + 1}`;
  }
  if (sign !== "" && top === size - 1) return `${sign === "u" ? "lsr" : "asr"} ${both}, #${rotation}`;
  const extension = sign === "s" && rotation === 0 ? "bhw"[[7, 15, 31].indexOf(top)] : undefined;
  if (extension !== undefined) return `sxt${extension} ${registerName(bank, target)}, ${registerName("W", source)}`;
  return `${sign}bfx${sign ? "" : "il"} ${both}, #${rotation}, #${top - rotation + 1}`;
}
