// Conversions between integers. Truncation is free, and so is a zero extension of a value with clear high bits.
import type { Address } from "@ordo/codegen";
import type { DagKind, DagNode } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { CARRY_MASK } from "../machine/pseudos.ts";
import type { Code } from "./code.ts";
import { isBelowTest, setFlags } from "./comparisons.ts";
import { type General, imm, isExported, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

/** The kinds that, at `i32`, always end in an instruction that writes 32 bits, and so clears the 32 above. */
const WRITES_ITS_RESULT: ReadonlySet<DagKind> = new Set<DagKind>([
  ...(["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "fshl", "fshr"] as const),
  ...(["udiv", "urem", "sdiv", "srem", "umin", "umax", "smin", "smax", "abs", "select"] as const),
  ...(["bswap", "ctlz", "ctpop", "sext", "maskbits"] as const),
]);

/** It may be a lone `bsr`, which leaves its destination as it was if there is no bit to find. */
function mayBeBareScan({ kind, operand0, operand1 }: DagNode): boolean {
  const count = kind === "xor" ? operand0 : kind === "sub" ? operand1 : null;
  return (count?.kind === "trunc" ? count.operand0 : count)?.kind === "ctlz";
}

/** Whether the register of `node` is sure to hold zeros above the node's own bits. */
export function isZeroExtended(code: Code, node: DagNode): boolean {
  if (node.kind === "register") return code.zeroExtended.has(node.immediate);
  if (node.type.kind !== "int" || node.type.bits === 64) return false;
  if (node.kind === "load") return node.type.bits === 32 || node.memory.extension !== "sext";
  return node.type.bits === 32 && WRITES_ITS_RESULT.has(node.kind) && !mayBeBareScan(node);
}

/** Remembers, for later blocks, that the narrow integer just selected is exported with zeros above it. */
export function noteExtension(code: Code, node: DagNode): void {
  if (isExported(node) && isZeroExtended(code, node)) code.zeroExtended.add(code.define(node));
}

/** Extends the low `from` bits of `source` with zeros, to any width. */
export function zeroExtend(code: Code, from: number, source: General | Address): General {
  return code.op(from <= 8 ? "movzb" : from === 16 ? "movzw" : "mov", 32, source);
}

/** Extends the low `from` bits of `source` with their sign, to `width`. */
export function signExtend(code: Code, from: number, width: 32 | 64, source: DagNode | Address): General {
  return from === 32 ? code.op("movsl", 64, source) : code.op(from === 8 ? "movsb" : "movsw", width, source);
}

/** All ones if the `i1` is true, and otherwise zero. */
export function maskFromBoolean(code: Code, width: 32 | 64, value: DagNode): General {
  if (!isBelowTest(value)) return code.op("neg", width, code.widened(zeroExtend(code, 8, code.use(value)), width));
  setFlags(code, value, Condition.Below);
  return code.produce(CARRY_MASK, code.fresh(width), [], width);
}

/** Changes of width. */
// biome-ignore format: a rule reads best on one line
export const EXTENSIONS: Rules = { on: ["integer"], rules: {
  "truncate-to-known-bit": rule("trunc:i1:nuw(x)", (code, { x }) => code.use(x)),
  "truncate-to-bit": rule("trunc:i1(x)", (code, { x }) => code.op("and", 32, x, imm(1))),
  "resize": rule("trunc|anyext(x)", (code, { x }) => code.use(x)),
  "bit-as-byte": rule("zext:i8(x)", (code, { x }) => code.use(x)),
  "already-extended": rule("zext(x:extended)", (code, { node, x }) => code.widened(code.use(x), working(node))),
  "extend-low-bit": rule("zext(trunc:once:i1(x))", (code, { x }) => code.op("and", 32, x, imm(1))),
  "extend-low-byte": rule("zext(trunc:once:i8(x)) if !64bit", (code, { x }) => code.op("and", 32, x, imm(0xff))),
  "extend-word-lane": rule("zext(extractelement:once:i16(x:v128, k@int))",
    (code, { node, x, k }) => code.widened(code.op("pextrw", 0, code.use(x), imm(k.small)), working(node))),
  "extend-byte-lane": rule("zext(extractelement:once:i8(x:v128, k@int)) if sse4.1",
    (code, { node, x, k }) => code.widened(code.op("pextrb", 0, code.use(x), imm(k.small)), working(node))),
  "zero-extend": rule("zext(x)", (code, { x }) => zeroExtend(code, x.type.bits, code.use(x))),
  "mask-of-non-zero": rule("sext(icmp:once:ne(x:i32|i64, 0))", (code, { node, x }) => {
    code.op("neg", working(x), code.use(x));
    return code.produce(CARRY_MASK, code.fresh(working(node)), [], working(node));
  }),
  "mask-of-bit": rule("sext(c:i1)", (code, { node, c }) => maskFromBoolean(code, working(node), c)),
  "sign-extend": rule("sext(x)", (code, { node, x }) => signExtend(code, x.type.bits, working(node), x)),
} };
