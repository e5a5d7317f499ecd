// Conversions between integers. Truncation is free, and so is a zero extension of what was computed with clear high bits.
import type { Register } from "@ordo/codegen";
import { type DagKind, type DagNode, Flag, types } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { CARRY_MASK } from "../machine/pseudos.ts";
import { sourceOf } from "./addresses.ts";
import { type Code, isExported, type Source, workingWidth } from "./code.ts";
import { isBelowTest, setFlags } from "./comparisons.ts";

/** The kinds that, at `i32`, always end in an instruction that writes 32 bits, and so clears the 32 above. */
const WRITES_ITS_RESULT: ReadonlySet<DagKind> = new Set<DagKind>([
  ...(["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "fshl", "fshr"] as const),
  ...(["udiv", "urem", "sdiv", "srem", "umin", "umax", "smin", "smax", "abs", "select"] as const),
  ...(["bswap", "ctlz", "sext", "maskbits"] as const),
]);

/** Whether the register of `node` is sure to hold zeros above the node's own bits. */
export function isZeroExtended(code: Code, node: DagNode): boolean {
  if (node.kind === "register") return code.zeroExtended.has(node.immediate);
  if (node.type.kind !== "int" || node.type.bits === 64) return false;
  if (node.kind === "load") return node.type.bits === 32 || node.memory.extension !== "sext";
  return node.type.bits === 32 && WRITES_ITS_RESULT.has(node.kind);
}

/** Remembers, for later blocks, that the narrow integer just selected is exported with zeros above it. */
export function noteExtension(code: Code, node: DagNode): void {
  if (isExported(node) && isZeroExtended(code, node)) code.zeroExtended.add(code.define(node));
}

/** Extends the low `from` bits of `source` with zeros, to any width. */
export function zeroExtend(code: Code, from: number, source: Source, target: Register): Register {
  return code.unary(from <= 8 ? "movzb" : from === 16 ? "movzw" : "mov", 32, source, target);
}

/** Extends the low `from` bits of `source` with their sign, to `width`. */
function signExtend(code: Code, from: number, width: number, source: Source, target: Register): Register {
  return code.unary(from === 8 ? "movsb" : from === 16 ? "movsw" : "movsl", width, source, target);
}

/** Selects `trunc` and `anyext`. */
export function selectResize(code: Code, node: DagNode): void {
  const source = code.use(node.operand0);
  if (node.type === types.i1 && !node.hasFlags(Flag.NoUnsignedWrap)) {
    code.withImmediate("and", 32, source, 1, code.define(node));
  } else code.copy(source, code.define(node));
}

/** Selects `zext`. */
export function selectZeroExtend(code: Code, node: DagNode): void {
  const value = node.operand0;
  const from = value.type.bits;
  const target = code.define(node);
  if (node.type.bits === 8 || isZeroExtended(code, value)) {
    // The zeros above the value now matter, so a spill must keep them.
    if (node.type.bits === 64) code.function.widenRegister(code.use(value), 8);
    code.copy(code.use(value), target);
  } else if (value.kind === "trunc" && value.hasOneUse && (from === 1 || (from === 8 && code.wordBits === 32))) {
    code.withImmediate("and", 32, code.use(value.operand0), (1 << from) - 1, target);
  } else zeroExtend(code, from, code.use(value), target);
}

/** All ones if the `i1` is true, and otherwise zero. */
export function maskFromBoolean(code: Code, width: number, value: DagNode, target = code.fresh(width)): Register {
  if (!isBelowTest(value))
    return code.inPlace("neg", width, zeroExtend(code, 8, code.use(value), code.fresh(width)), target);
  setFlags(code, value, Condition.Below);
  code.append(CARRY_MASK, [target], null, width);
  return target;
}

/** Selects `sext`. */
export function selectSignExtend(code: Code, node: DagNode): void {
  const value = node.operand0;
  const width = workingWidth(node.type);
  if (value.type === types.i1) maskFromBoolean(code, width, value, code.define(node));
  else signExtend(code, value.type.bits, width, sourceOf(code, value), code.define(node));
}
