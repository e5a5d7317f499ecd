// Integer constants, addition, logic, multiplication and division.
import { Address, type Register } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { addressOf, isAddition, isFoldableLoad, matchSum, sourceOf } from "./addresses.ts";
import { selectBitUpdate } from "./bits.ts";
import { type Code, immediateOf, isImmediate, type Source, workingWidth } from "./code.ts";
import { isBelowTest, setFlags } from "./comparisons.ts";

/** Selects `int`, with the shortest `mov` that makes it. */
export function selectInteger(code: Code, node: DagNode): void {
  const target = code.define(node);
  if (isImmediate(node)) code.integer(workingWidth(node.type), immediateOf(node), target);
  else if (node.small > 0 && node.small < 2 ** 32) code.emit("mov", "ri", 32, [target], null, node.small | 0);
  else code.emit("movabs", "ri", 64, [target], null, Number.isNaN(node.small) ? node.signed : node.small);
}

/** `node` as an operand of an instruction of `width` bits, which may be wider than it. */
export function sourceAt(code: Code, node: DagNode, width: number): Source {
  return node.type.bits === width ? sourceOf(code, node) : code.use(node);
}

/** Whether a commutative operation is better with `lhs` on the right, as an immediate or in memory. */
function prefersRight(code: Code, lhs: DagNode, rhs: DagNode): boolean {
  if (isImmediate(rhs)) return false;
  return isImmediate(lhs) || (isFoldableLoad(code, lhs) && !isFoldableLoad(code, rhs));
}

/** Emits `stem` on the first two operands of `node`, the second as an immediate or in memory where it can be. */
export function emitBinary(code: Code, stem: string, width: number, node: DagNode, target: Register): void {
  const isSwapped = node.isCommutative && prefersRight(code, node.operand0, node.operand1);
  const lhs = code.use(node.operand(isSwapped ? 1 : 0));
  const rhs = node.operand(isSwapped ? 0 : 1);
  if (isImmediate(rhs)) code.withImmediate(stem, width, lhs, immediateOf(rhs), target);
  else code.binary(stem, width, lhs, sourceAt(code, rhs, width), target);
}

/** `a + (b < c)` and `a - (b < c)` take the comparison from the carry flag. */
function selectWithCarry(code: Code, stem: string, node: DagNode, flagIndex: number): boolean {
  const flag = node.operand(flagIndex);
  if (flag.kind !== "zext" || !flag.hasOneUse || !isBelowTest(flag.operand0)) return false;
  const lhs = code.use(node.operand(1 - flagIndex));
  setFlags(code, flag.operand0, Condition.Below);
  code.withImmediate(stem, workingWidth(node.type), lhs, 0, code.define(node));
  return true;
}

/** Selects `add`, and an `or` that is one. */
export function selectAdd(code: Code, node: DagNode): void {
  const width = workingWidth(node.type);
  if (selectWithCarry(code, "adc", node, 1) || selectWithCarry(code, "adc", node, 0)) return;
  const sum = matchSum(code, node, code.selection.flagsAreLive);
  if (sum !== null) code.unary("lea", width, sum, code.define(node));
  else emitBinary(code, "add", width, node, code.define(node));
}

/** Selects `sub`. */
export function selectSubtract(code: Code, node: DagNode): void {
  const width = workingWidth(node.type);
  const lhs = node.operand0;
  if (lhs.small === 0) code.inPlace("neg", width, code.use(node.operand1), code.define(node));
  else if (!selectWithCarry(code, "sbb", node, 1)) emitBinary(code, "sub", width, node, code.define(node));
}

/** Selects `and`. A mask of a whole byte, word or doubleword is a zero extension, which needs no copy. */
export function selectAnd(code: Code, node: DagNode): void {
  const value = node.operand0;
  const mask = node.operand1.small;
  const target = code.define(node);
  if (mask === 0xffff || mask === 0xffffffff || (mask === 0xff && (code.wordBits === 64 || value.kind === "load"))) {
    const stem = mask === 0xff ? "movzb" : mask === 0xffff ? "movzw" : "mov";
    code.unary(stem, 32, sourceOf(code, value), target);
  } else if (mask >= 0 && mask < 2 ** 32) code.withImmediate("and", 32, code.use(value), mask | 0, target);
  else if (!selectBitUpdate(code, node)) emitBinary(code, "and", workingWidth(node.type), node, target);
}

/** Selects `or`. */
export function selectOr(code: Code, node: DagNode): void {
  if (isAddition(node) && node.type.bits > 1) selectAdd(code, node);
  else if (!selectBitUpdate(code, node)) emitBinary(code, "or", workingWidth(node.type), node, code.define(node));
}

/** Selects `xor`. */
export function selectXor(code: Code, node: DagNode): void {
  const width = workingWidth(node.type);
  const isComplement = node.operand1.small === -1 && node.type.bits > 1;
  if (isComplement) code.inPlace("not", width, code.use(node.operand0), code.define(node));
  else if (!selectBitUpdate(code, node)) emitBinary(code, "xor", width, node, code.define(node));
}

const LEA_FACTORS = [9, 5, 3];

const isPowerOfTwo = (value: number): boolean => value > 0 && (value & (value - 1)) === 0;
const log2 = (value: number): number => 31 - Math.clz32(value);

function scaledSum(
  code: Code,
  width: number,
  base: Register,
  index: Register,
  scale: number,
  target?: Register,
): Register {
  const address = new Address(base);
  address.index = index;
  address.scale = scale;
  return code.unary("lea", width, address, target);
}

/** Multiplies in at most two steps of one cycle each, where `imul` takes three. False if there is no such way. */
function multiplyBySteps(code: Code, width: number, node: DagNode, factor: number): boolean {
  if (factor < 2) return false;
  const target = code.define(node);
  if (isPowerOfTwo(factor)) {
    code.withImmediate("shl", width, code.use(node.operand0), log2(factor), target);
    return true;
  }
  for (const first of LEA_FACTORS) {
    const rest = factor / first;
    const scale = (factor - 1) / first;
    const isProduct = Number.isInteger(rest) && (isPowerOfTwo(rest) || LEA_FACTORS.includes(rest));
    if (!isProduct && scale !== 2 && scale !== 4 && scale !== 8) continue;
    const value = code.use(node.operand0);
    const part = scaledSum(code, width, value, value, first - 1, rest === 1 ? target : undefined);
    if (!isProduct) scaledSum(code, width, value, part, scale, target);
    else if (!isPowerOfTwo(rest)) scaledSum(code, width, part, part, rest - 1, target);
    else if (rest > 1) code.withImmediate("shl", width, part, log2(rest), target);
    return true;
  }
  const step = isPowerOfTwo(factor - 1) ? 1 : isPowerOfTwo(factor + 1) ? -1 : 0;
  if (step === 0) return false;
  const value = code.use(node.operand0);
  const shifted = code.withImmediate("shl", width, value, log2(factor - step));
  code.binary(step === 1 ? "add" : "sub", width, shifted, value, target);
  return true;
}

/** Emits the low half of a signed product, which sets the overflow flag. */
export function emitProduct(code: Code, width: number, node: DagNode, target: Register): void {
  const factor = node.operand1;
  if (!isImmediate(factor) && !isImmediate(node.operand0)) emitBinary(code, "imul", width, node, target);
  else if (!isImmediate(factor)) code.binary("imul", width, code.use(node.operand0), code.use(factor), target);
  else {
    const source = sourceAt(code, node.operand0, width);
    if (typeof source === "number") code.emit("imul", "rri", width, [target, source], null, factor.small);
    else code.emit("imul", "rmi", width, [target], source, factor.small);
  }
}

/** Selects `mul`. */
export function selectMultiply(code: Code, node: DagNode): void {
  const width = workingWidth(node.type);
  const factor = node.operand1;
  if (isImmediate(factor) && multiplyBySteps(code, width, node, factor.small)) return;
  emitProduct(code, width, node, code.define(node));
}

/** Emits `mul` or `imul` on the accumulator, for both halves of a product. */
export function emitWideProduct(code: Code, stem: string, node: DagNode, low: Register, high: Register): void {
  const width = node.type.bits;
  // A constant is best made in the accumulator, which is overwritten anyway.
  const isSwapped = node.operand1.kind === "int" || prefersRight(code, node.operand0, node.operand1);
  const lhs = code.use(node.operand(isSwapped ? 1 : 0));
  const rhs = node.operand(isSwapped ? 0 : 1);
  if (isFoldableLoad(code, rhs)) code.emit(stem, "m", width, [low, high, lhs], addressOf(code, rhs));
  else code.emit(stem, "r", width, [code.use(rhs), low, high, lhs]);
}

/** Selects `umullohi`, `smullohi`, `umulhi` and `smulhi`. */
export function selectWideMultiply(code: Code, node: DagNode): void {
  const stem = node.kind[0] === "u" ? "mul" : "imul";
  if (node.kind === "umulhi" || node.kind === "smulhi") {
    emitWideProduct(code, stem, node, code.fresh(node.type.bits), code.define(node));
  } else if (!code.needs(node, 1)) emitProduct(code, node.type.bits, node, code.defineResult(node, 0));
  else emitWideProduct(code, stem, node, code.defineResult(node, 0), code.defineResult(node, 1));
}

/** Selects the signed and unsigned forms of `div`, `rem` and `divrem`. */
export function selectDivide(code: Code, node: DagNode): void {
  const { kind } = node;
  const width = node.type.bits;
  const isRemainder = kind === "urem" || kind === "srem";
  const quotient = isRemainder ? code.fresh(width) : code.defineResult(node, 0);
  const remainder = code.defineResult(node, isRemainder ? 0 : 1);
  const low = code.use(node.operand0);
  const divisor = sourceOf(code, node.operand1);
  const high = code.fresh(width);
  if (kind[0] === "u") code.integer(32, 0, high);
  else code.emit(width === 64 ? "cqto" : "cltd", "", 0, [high, low]);
  const stem = kind[0] === "u" ? "div" : "idiv";
  if (typeof divisor === "number") code.emit(stem, "r", width, [divisor, quotient, remainder, low, high]);
  else code.emit(stem, "m", width, [quotient, remainder, low, high], divisor);
}
