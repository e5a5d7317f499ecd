// Arithmetic, logic, shifts and extensions. Integers of 8 and 16 bits have only the operations that ignore the bits above.
import type { Register } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { extensionOf, shiftedBy } from "../instructions/fields.ts";
import { ZERO } from "../registers.ts";
import { type Code, type Input, maskOf, type Rules, rule, SHIFTS, width } from "./code.ts";

const NAMES = { add: "add", sub: "sub", and: "and", or: "orr", xor: "eor" } as const;
const INVERTING = { and: "bic", or: "orn", xor: "eon" } as const;
const OPPOSITES = { add: "sub#", sub: "add#" } as const;

const countOnes = (mask: DagNode): number => mask.value.toString(2).length;

/** Takes the low `top + 1` bits of `x`, extends them, and shifts them left by `shift`, or right if that is negative. */
function moveField(code: Code, isSigned: boolean, bits: number, x: Input, top: number, shift: number): Register {
  return code.op(
    isSigned ? "sbfm" : "ubfm",
    bits,
    [x],
    ((-shift & (bits - 1)) << 6) | Math.min(top, bits - 1 - Math.max(shift, 0)),
  );
}

function shiftRight(code: Code, node: DagNode, x: DagNode, left: number, right: number): Register {
  return moveField(code, node.kind === "ashr", width(node), x, width(node) - 1 - left, left - right);
}

function withExtended(
  code: Code,
  node: DagNode & { kind: "add" | "sub" },
  x: DagNode,
  extension: DagNode,
  shift: number,
): Register | null {
  const source = extension.operand0;
  if (source.type.bits === 1 || shift > 4) return null;
  return code.op(
    `${node.kind}-extended`,
    width(node),
    [x, source],
    (extensionOf(extension.kind === "sext", source.type.bits) << 3) | shift,
  );
}

/** A product with one more than a power of two, times another, is a sum and a shift. */
function multiplyByShifts(code: Code, x: DagNode, { value }: DagNode): Register | null {
  const match = /^1(0*)1(0*)$/.exec(value.toString(2));
  if (match === null) return null;
  const sum = code.op("add", width(x), [x, x], shiftedBy("lsl", match[1].length + 1));
  return match[2] === "" ? sum : moveField(code, false, width(x), sum, width(x) - 1, match[2].length);
}

/** The machine shifts by the amount modulo the width, so a mask that does no more is not needed. */
const withoutMask = (amount: DagNode): DagNode =>
  amount.kind === "and" && amount.type.bits >= 32 && amount.operand1.small === amount.type.bits - 1
    ? amount.operand0
    : amount;

function zeroExtend(code: Code, node: DagNode, x: DagNode): Register {
  const { bits } = x.type;
  if (bits === 8 || bits === 16) return code.op("and#", 32, [x], 2 ** bits - 1);
  return width(node) === 32 ? code.use(x) : code.op("mov", 32, [x]);
}

/** The node whose low word, extended in this way, is the `i64`. A constant or a high half is its own. */
function wordOf(node: DagNode, isSigned: boolean): DagNode | undefined {
  const { kind, operand0, operand1 } = node;
  if (kind === "int")
    return node.signed === (isSigned ? BigInt.asIntN : BigInt.asUintN)(32, node.value) ? node : undefined;
  if (kind === (isSigned ? "sext" : "zext")) return operand0.type.bits === 32 ? operand0 : undefined;
  if (kind === (isSigned ? "ashr" : "lshr")) return operand1.small >= 32 ? node : undefined;
  return !isSigned && kind === "and" && operand1.kind === "int" && operand1.value === 0xffffffffn
    ? operand0
    : undefined;
}

/** `x * y + addend`, if both factors are extended words. */
function multiplyWords(code: Code, x: DagNode, y: DagNode, addend?: DagNode): Register | null {
  for (const sign of ["u", "s"] as const) {
    const [a, b] = [wordOf(x, sign === "s"), wordOf(y, sign === "s")];
    if (a && b) return addend ? code.op(`${sign}maddl`, 0, [a, b, addend]) : code.op(`${sign}mull`, 0, [a, b]);
  }
  return null;
}

/** If `node` is `length` bits of another at position `start`, and zero elsewhere: that one, and where it has them. */
function fieldIn(node: DagNode, start: number, length: number): [source: DagNode, from: number] | undefined {
  const { bits } = node.type;
  const isMasked = ({ kind, operand1 }: DagNode, shift: number): boolean =>
    kind === "and" && operand1.kind === "int" && operand1.value === ((1n << BigInt(length)) - 1n) << BigInt(shift);
  const inner = isMasked(node, start) ? node.operand0 : node;
  if (start > 0 && (inner.kind !== "shl" || inner.operand1.small !== start)) return undefined;
  const field = start > 0 ? inner.operand0 : inner;
  if (isMasked(field, 0) || (field.kind === "zext" && field.operand0.type.bits === length)) return [field.operand0, 0];
  const isCut = inner !== node || start + length === bits;
  const from = start === 0 && field.kind === "lshr" ? field.operand1.small : Number.NaN;
  if (from >= 0 && (isCut ? from + length <= bits : from + length === bits)) return [field.operand0, from];
  return isCut ? [field, 0] : undefined;
}

/** `(x & kept) | y`, if `y` fills the one run of bits that `kept` lacks. */
function insertField(code: Code, x: DagNode, kept: DagNode, y: DagNode): Register | null {
  const [, ones, zeros] = /^(1+)(0*)$/.exec(BigInt.asUintN(x.type.bits, ~kept.value).toString(2)) ?? [];
  const field = ones === undefined ? undefined : fieldIn(y, zeros.length, ones.length);
  if (field === undefined) return null;
  const [source, from] = field;
  return code.op(
    "bfm",
    width(x),
    [x, source],
    (((from - zeros.length) & (width(x) - 1)) << 6) | (from + ones.length - 1),
  );
}

function countBits(code: Code, x: DagNode): Register {
  const bytes = code.op("cnt", 0, [code.op("fmov-in", width(x), [x])]);
  return code.op("fmov-out", 32, [code.op("addv", 0, [bytes])]);
}

// biome-ignore format: a rule reads best on one line
/** The rules for scalar integers. */
export const INTEGERS: Rules = { on: ["integer"], rules: {
  "constant": rule("int", (code, { node }) => code.integer(width(node), node.value)),

  "add-number": rule("add|sub(x, k:number)", (code, { node, x, k }) => code.op(`${node.kind}#`, width(node), [x], k.small)),
  "add-negated": rule("add|sub(x, k:negated)", (code, { node, x, k }) => code.op(OPPOSITES[node.kind], width(node), [x], -k.small)),
  "long-multiply-add": rule("add:i64(z, mul:once(x, y))", (code, { x, y, z }) => multiplyWords(code, x, y, z)),
  "multiply-add": rule("add(z, mul:once(x, y))", (code, { node, x, y, z }) => code.op("madd", width(node), [x, y, z])),
  "multiply-subtract": rule("sub(z, mul:once(x, y))", (code, { node, x, y, z }) => code.op("msub", width(node), [x, y, z])),
  "add-scaled": rule("add|sub(x:variable, shl:once(y@zext|sext, k:amount))", (code, { node, x, y, k }) => withExtended(code, node, x, y, k.small)),
  "add-extended": rule("add|sub(x:variable, y@zext|sext:once)", (code, { node, x, y }) => withExtended(code, node, x, y, 0)),

  "not": rule("xor:i8|i16|i32|i64(x, -1)", (code, { node, x }) => code.op("orn", width(node), [ZERO, x])),
  "extract-field": rule("and(lshr(x, n:amount), k:ones)", (code, { node, x, n, k }) => moveField(code, false, width(node), x, n.small + countOnes(k) - 1, -n.small)),
  "with-mask": rule("and|or|xor(x, k:mask)", (code, { node, x, k }) => code.op(`${NAMES[node.kind]}#`, width(node), [x], maskOf(k))),
  "insert-field": rule("or:i8|i16|i32|i64(and:once(x, k@int), y)", (code, { x, k, y }) => insertField(code, x, k, y)),
  "with-inverse": rule("and|or|xor:i8|i16|i32|i64(x, xor(y, -1))", (code, { node, x, y }) => code.op(INVERTING[node.kind], width(node), [x, y])),
  "with-shifted": rule("add|sub|and|or|xor(x, z@shl|lshr|ashr:once(y, k:amount))", (code, { node, x, y, z, k }) => code.op(NAMES[node.kind], width(node), [x, y], shiftedBy(SHIFTS[z.kind], k.small))),
  "with-rotated": rule("and|or|xor(x, fshl:once(y, y, k:amount))", (code, { node, x, y, k }) => code.op(NAMES[node.kind], width(node), [x, y], shiftedBy("ror", -k.small & (width(node) - 1)))),
  "binary": rule("add|sub|and|or|xor(x, y)", (code, { node, x, y }) => code.op(NAMES[node.kind], width(node), [x, y])),

  "multiply-by-shifts": rule("mul(x, k@int)", (code, { x, k }) => multiplyByShifts(code, x, k)),
  "long-product": rule("mul:i64(x, y)", (code, { x, y }) => multiplyWords(code, x, y)),
  "multiply-or-divide": rule("mul|udiv|sdiv(x, y)", (code, { node, x, y }) => code.op(node.kind, width(node), [x, y])),
  "remainder": rule("urem|srem(x, y)", (code, { node, x, y }) => code.op("msub", width(node), [code.op(node.kind === "urem" ? "udiv" : "sdiv", width(node), [x, y]), y, x])),
  "high-product": rule("umulhi|smulhi:i64(x, y)", (code, { node, x, y }) => code.op(node.kind, 0, [x, y])),
  "high-half-product": rule("umulhi|smulhi(x, y)", (code, { node, x, y }) => moveField(code, false, 64, code.op(node.kind === "umulhi" ? "umull" : "smull", 0, [x, y]), 63, -32)),

  "place-extended": rule("shl(y@zext|sext(x), k:amount)", (code, { node, x, y, k }) => moveField(code, y.kind === "sext", width(node), x, x.type.bits - 1, k.small)),
  "place-field": rule("shl(and:once(x, n:ones), k:amount)", (code, { node, x, n, k }) => moveField(code, false, width(node), x, countOnes(n) - 1, k.small)),
  "shift-left": rule("shl(x, k:amount)", (code, { node, x, k }) => moveField(code, false, width(node), x, width(node) - 1, k.small)),
  "shift-both-ways": rule("lshr|ashr(shl(x, n:amount), k:amount)", (code, { node, x, n, k }) => shiftRight(code, node, x, n.small, k.small)),
  "shift-right": rule("lshr|ashr(x, k:amount)", (code, { node, x, k }) => shiftRight(code, node, x, 0, k.small)),
  "shift": rule("shl|lshr|ashr(x, y)", (code, { node, x, y }) => code.op(SHIFTS[node.kind], width(node), [x, withoutMask(y)])),
  "funnel-left": rule("fshl(x, y, k:amount)", (_, { k }) => k.small > 0, (code, { node, x, y, k }) => code.op("extr", width(node), [x, y], width(node) - k.small)),
  "funnel-right": rule("fshr(x, y, k:amount)", (code, { node, x, y, k }) => code.op("extr", width(node), [x, y], k.small)),
  "rotate-left": rule("fshl(x, x, y)", (code, { node, x, y }) => code.op("ror", width(node), [x, code.op("sub", width(node), [ZERO, y])])),
  "rotate-right": rule("fshr(x, x, y)", (code, { node, x, y }) => code.op("ror", width(node), [x, y])),

  "leading-zeros": rule("ctlz(x)", (code, { x }) => code.op("clz", width(x), [x])),
  "trailing-zeros": rule("cttz(x)", (code, { x }) => code.op("clz", width(x), [code.op("rbit", width(x), [x])])),
  "reverse-bits": rule("bitreverse(x)", (code, { x }) => code.op("rbit", width(x), [x])),
  "reverse-bytes": rule("bswap(x)", (code, { x }) => code.op("rev", width(x), [x])),
  "count-bits": rule("ctpop(x)", (code, { x }) => countBits(code, x)),

  "low-bit": rule("trunc:i1(x)", (code, { x }) => code.op("and#", 32, [x], 1)),
  "same-register": rule("trunc|anyext(x)", (code, { x }) => code.use(x)),
  "zero-extend": rule("zext(x)", (code, { node, x }) => zeroExtend(code, node, x)),
  "sign-extend": rule("sext(x)", (code, { node, x }) => moveField(code, true, width(node), x, x.type.bits - 1, 0)),
} };
