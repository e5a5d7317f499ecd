// Integer constants, addition, logic, multiplication and division.
import { Address } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { addressOf, isFoldableLoad, matchSum } from "./addresses.ts";
import type { Code } from "./code.ts";
import { setFlags } from "./comparisons.ts";
import { type General, imm, immediateOf, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

/** `x` plus or minus the `i1` `carry`, which comes from the carry flag. */
function withCarry(code: Code, stem: "adc" | "sbb", x: DagNode, carry: DagNode): General {
  const value = code.use(x);
  setFlags(code, carry, Condition.Below);
  return code.op(stem, working(x), value, imm(0));
}

/** A result has its register, which `lea` writes whichever the terms are in. On i386 arguments are in memory. */
function isReturnedSum(code: Code, node: DagNode): boolean {
  const isInRegister = ({ kind }: DagNode): boolean =>
    kind !== "load" && kind !== "int" && (kind !== "register" || code.wordBits === 64);
  return (
    node.hasOneUse && node.firstUse!.user.kind === "ret" && isInRegister(node.operand0) && isInRegister(node.operand1)
  );
}

/** Computes `node` with `lea`, if it is worth an address. */
export function byAddress(code: Code, node: DagNode, isForced: boolean): General | null {
  const sum = matchSum(code, node, isForced || code.selection.flagsAreLive);
  return sum === null ? null : code.op("lea", working(node), sum);
}

const LEA_FACTORS = [9, 5, 3];

const isPowerOfTwo = (value: number): boolean => value > 0 && (value & (value - 1)) === 0;
const log2 = (value: number): number => 31 - Math.clz32(value);

/** Multiplies in at most two steps of one cycle each, where `imul` takes three. */
function multiplyBySteps(code: Code, x: DagNode, factor: number): General | null {
  const width = working(x);
  const shifted = (value: General, by: number): General => code.op("shl", width, value, imm(log2(by)));
  const sum = (base: General, index: General, scale: number): General =>
    code.op("lea", width, Object.assign(new Address(base), { index, scale }));
  if (factor < 2) return null;
  if (isPowerOfTwo(factor)) return shifted(code.use(x), factor);
  for (const first of LEA_FACTORS) {
    const rest = factor / first;
    const scale = (factor - 1) / first;
    const isProduct = Number.isInteger(rest) && (isPowerOfTwo(rest) || LEA_FACTORS.includes(rest));
    if (!isProduct && scale !== 2 && scale !== 4 && scale !== 8) continue;
    const part = sum(code.use(x), code.use(x), first - 1);
    if (!isProduct) return sum(code.use(x), part, scale);
    return rest === 1 ? part : isPowerOfTwo(rest) ? shifted(part, rest) : sum(part, part, rest - 1);
  }
  const step = isPowerOfTwo(factor - 1) ? 1 : isPowerOfTwo(factor + 1) ? -1 : 0;
  return step === 0 ? null : code.op(step > 0 ? "add" : "sub", width, shifted(code.use(x), factor - step), code.use(x));
}

function divide(code: Code, stem: "div" | "idiv", node: DagNode): void {
  const width = working(node);
  const { kind, operand1: divisor } = node;
  const isRemainder = kind === "urem" || kind === "srem";
  const quotient = isRemainder ? code.fresh(width) : code.defineResult(node, 0);
  const remainder = code.defineResult(node, isRemainder ? 0 : 1);
  const low = code.use(node.operand0);
  const address = isFoldableLoad(code, divisor) ? addressOf(code, divisor) : null;
  const named = address === null ? [code.use(divisor)] : [];
  const high = stem === "div" ? code.integer(width, 0) : code.fresh(width);
  if (stem === "idiv") code.emit(width === 64 ? "cqto" : "cltd", "", 0, [high, low]);
  code.emit(stem, address ? "m" : "r", width, [...named, quotient, remainder, low, high], address);
}

/** They come after the rules for single bits, which are special cases of these. */
// biome-ignore format: a rule reads best on one line
export const ARITHMETIC: Rules = { on: ["integer"], rules: {
  "constant": rule("int:imm", (code, { node }) => code.integer(working(node), immediateOf(node))),
  "unsigned-constant": rule("int:u32", (code, { node }) => code.op("mov", 32, imm(node.small | 0))),
  "wide-constant": rule("int", (code, { node }) => code.op("movabs", 64, imm(node.small || node.signed))),

  "add-carry-flag": rule("add|or:sum(x, zext:once(c:below))", (code, { x, c }) => withCarry(code, "adc", x, c)),
  "add-by-address": rule("add|or:sum", (code, { node }) => byAddress(code, node, isReturnedSum(code, node))),
  "add": rule("add|or:sum(x, y)", (code, { x, y }) => code.op("add", working(x), x, y)),
  "negate": rule("sub(0, x)", (code, { x }) => code.op("neg", working(x), x)),
  "subtract-carry-flag": rule("sub(x, zext:once(c:below))", (code, { x, c }) => withCarry(code, "sbb", x, c)),

  // A mask of a whole byte, word or doubleword is a zero extension, which needs no copy.
  "low-byte": rule("and(x, 0xff) if 64bit", (code, { x }) => code.op("movzb", 32, x)),
  "low-byte-of-load": rule("and(x@load, 0xff)", (code, { x }) => code.op("movzb", 32, x)),
  "low-word": rule("and(x, 0xffff)", (code, { x }) => code.op("movzw", 32, x)),
  "low-doubleword": rule("and(x, 0xffffffff)", (code, { x }) => code.op("mov", 32, x)),
  "and-low-half": rule("and(x, k@int:u32)", (code, { x, k }) => code.op("and", 32, code.use(x), imm(k.small | 0))),
  "not": rule("xor:i8|i16|i32|i64(x, -1)", (code, { x }) => code.op("not", working(x), x)),
  "binary": rule("sub|and|or|xor(x, y)", (code, { node, x, y }) => code.op(node.kind, working(x), x, y)),

  "multiply-by-steps": rule("mul(x, k@int:imm)", (code, { x, k }) => multiplyBySteps(code, x, k.small)),
  "multiply": rule("mul(x, y)", (code, { x, y }) => code.op("imul", working(x), x, y)),
  "divide": rule("udiv|urem|udivrem", (code, { node }) => divide(code, "div", node)),
  "divide-signed": rule("sdiv|srem|sdivrem", (code, { node }) => divide(code, "idiv", node)),
} };
