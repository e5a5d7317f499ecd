// Shifts, rotations, single bits and bit counts.
import { type DagNode, Flag } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { addressOf } from "./addresses.ts";
import { byAddress } from "./arithmetic.ts";
import { conditionalMove } from "./choices.ts";
import type { Code } from "./code.ts";
import { isZeroExtended } from "./extensions.ts";
import { exact, type General, imm, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

/** The instruction for each shift. */
export const SHIFTS = { shl: "shl", lshr: "shr", ashr: "sar" } as const;
const FLAGLESS_SHIFTS = { shl: "shlx", lshr: "shrx", ashr: "sarx" } as const;
const ROTATIONS = { fshl: "rol", fshr: "ror" } as const;

/** The register for a count of which the processor reads only the bits below `modulus`. */
export function countOf(code: Code, amount: DagNode, modulus: number = working(amount)): General {
  const mask = modulus - 1;
  for (let node = amount; ; node = node.operand0) {
    const { kind } = node;
    if (kind === "zext" || kind === "anyext" || (kind === "trunc" && node.type.bits >= 8)) continue;
    if (kind === "and" && node.type.bits >= 8 && (node.operand1.small & mask) === mask) continue;
    if (kind === "sub" && node.hasOneUse && node.operand0.small % modulus === 0)
      return code.op("neg", 32, node.operand1);
    return code.use(node);
  }
}

/** A constant amount, modulo the width of its type. A shift by more is poison, and a rotation means just that. */
export const amountOf = (k: DagNode): number => Number(k.value % BigInt(k.type.bits));

/** A narrow shift runs at 32 bits if what lies above the value cannot come down into it. */
function shiftWidth(code: Code, node: DagNode): 8 | 16 | 32 | 64 {
  const isFree = node.kind === "shl" || (node.kind === "lshr" && isZeroExtended(code, node.operand0));
  return isFree ? working(node) : exact(node);
}

/** The index that `stem` finds in `x`, or `ifZero` if there is none. */
function scan(code: Code, stem: "bsf" | "bsr", x: DagNode, ifZero: number): General {
  const fallback = code.integer(working(x), ifZero);
  return conditionalMove(code, working(x), Condition.Equal, fallback, code.op(stem, working(x), x));
}

/** The `ctlz` `node`, with the bits flipped that can be set in an index. */
function highestBit(code: Code, node: DagNode): General {
  const x = node.operand0;
  return node.hasFlags(Flag.NonNegative) ? code.op("bsr", working(x), x) : scan(code, "bsr", x, 2 * x.type.bits - 1);
}

/** `k` less the count `zeros` of leading zeros, or `k` flipped by it, straight from the index that `bsr` gives. */
function fromHighestBit(code: Code, node: DagNode, zeros: DagNode, k: DagNode): General | null {
  const excess = k.small - (zeros.type.bits - 1);
  const isExact = node.kind === "xor" ? excess === 0 : zeros.hasFlags(Flag.NonNegative) && Math.abs(excess) < 128;
  if (!isExact || code.has("lzcnt")) return null;
  const index = highestBit(code, zeros);
  return excess === 0 ? index : code.op("add", working(node), index, imm(excess));
}

/** The rules on `and`, `or` and `xor` come before the general ones. */
// biome-ignore format: a rule reads best on one line
export const BITS: Rules = { on: ["i8", "i16", "i32", "i64"], rules: {
  "set-bit": rule("or(x, shl:once(1, n))", (_, { node }) => !node.hasFlags(Flag.Disjoint),
    (code, { x, n }) => code.op("bts", working(x), x, countOf(code, n))),
  "flip-bit": rule("xor(x:variable, shl:once(1, n))",
    (code, { x, n }) => code.op("btc", working(x), x, countOf(code, n))),
  "clear-bit": rule("and(x, xor:once(shl:once(1, n), -1))",
    (code, { x, n }) => code.op("btr", working(x), x, countOf(code, n))),
  "clear-lowest-bit": rule("and(x, add:once(x, -1)) if bmi", (code, { x }) => code.op("blsr", working(x), x)),
  "lowest-bit": rule("and(x, sub:once(0, x)) if bmi", (code, { x }) => code.op("blsi", working(x), x)),
  "up-to-lowest-bit": rule("xor(x, add:once(x, -1)) if bmi", (code, { x }) => code.op("blsmsk", working(x), x)),
  "low-bits": rule("and(x, add:once(shl:once(1, n), -1)) if bmi2",
    (code, { x, n }) => code.op("bzhi", working(x), x, n)),
  "all-but-high-bits": rule("and(x, xor:once(shl:once(-1, n), -1)) if bmi2",
    (code, { x, n }) => code.op("bzhi", working(x), x, n)),
  "and-not": rule("and(xor:once(x, -1), y:variable) if bmi", (code, { x, y }) => code.op("andn", working(x), x, y)),

  // `lea` leaves its operand, which saves a copy if that is wanted again.
  "shift-by-address": rule("shl(x, k@int)", (_, { k }) => k.small <= 3,
    (code, { node, x, k }) => byAddress(code, node, k.small > 1 && (!x.hasOneUse || x.kind === "register"))),
  "shift-by-constant": rule("shl|lshr|ashr(x, k@int)",
    (code, { node, x, k }) => code.op(SHIFTS[node.kind], shiftWidth(code, node), x, imm(k.small & (k.type.bits - 1)))),
  "shift-bmi2": rule("shl|lshr|ashr(x, n) if bmi2", (code, { node }) => shiftWidth(code, node) >= 32,
    (code, { node, x, n }) => code.op(FLAGLESS_SHIFTS[node.kind], working(x), x, countOf(code, n))),
  "shift": rule("shl|lshr|ashr(x, n)",
    (code, { node, x, n }) => code.op(SHIFTS[node.kind], shiftWidth(code, node), code.use(x), countOf(code, n))),

  "rotate-bmi2": rule("fshl|fshr:i32|i64(x, x, k@int) if bmi2", (code, { node, x, k }) =>
    code.op("rorx", working(x), x, imm((node.kind === "fshl" ? -amountOf(k) : amountOf(k)) & (x.type.bits - 1)))),
  "rotate-by-constant": rule("fshl|fshr(x, x, k@int)",
    (code, { node, x, k }) => code.op(ROTATIONS[node.kind], exact(x), x, imm(amountOf(k)))),
  "rotate": rule("fshl|fshr(x, x, n)",
    (code, { node, x, n }) => code.op(ROTATIONS[node.kind], exact(x), code.use(x), countOf(code, n, exact(x)))),
  "funnel-left-by-constant": rule("fshl(x, y, k@int)",
    (code, { x, y, k }) => code.op("shld", working(x), x, y, imm(amountOf(k)))),
  "funnel-right-by-constant": rule("fshr(x, y, k@int)",
    (code, { x, y, k }) => code.op("shrd", working(x), y, x, imm(amountOf(k)))),
  "funnel-left": rule("fshl(x, y, n)", (code, { x, y, n }) => code.op("shld", working(x), x, y, countOf(code, n))),
  "funnel-right": rule("fshr(x, y, n)", (code, { x, y, n }) => code.op("shrd", working(x), y, x, countOf(code, n))),

  "swap-two-bytes": rule("bswap:i16(x)", (code, { x }) => code.op("rol", 16, x, imm(8))),
  "load-swapped": rule("bswap(x@load:foldable) if movbe",
    (code, { x }) => code.op("movbe", working(x), addressOf(code, x))),
  "swap-bytes": rule("bswap(x)", (code, { x }) => code.op("bswap", working(x), x)),
  "count-ones": rule("ctpop(x) if popcnt", (code, { x }) => code.op("popcnt", working(x), x)),
  "trailing-zeros-bmi": rule("cttz(x) if bmi", (code, { x }) => code.op("tzcnt", working(x), x)),
  "trailing-zeros-of-nonzero": rule("cttz:nneg(x)", (code, { x }) => code.op("tzcnt", working(x), x)),
  "trailing-zeros": rule("cttz(x)", (code, { x }) => scan(code, "bsf", x, x.type.bits)),
  "highest-bit-flipped": rule("xor(z@ctlz:once, k@int)", (code, { node, z, k }) => fromHighestBit(code, node, z, k)),
  "highest-bit-narrowed-flipped": rule("xor(trunc:once(z@ctlz:once), k@int)",
    (code, { node, z, k }) => fromHighestBit(code, node, z, k)),
  "highest-bit": rule("sub(k@int, z@ctlz:once)", (code, { node, z, k }) => fromHighestBit(code, node, z, k)),
  "highest-bit-narrowed": rule("sub(k@int, trunc:once(z@ctlz:once))",
    (code, { node, z, k }) => fromHighestBit(code, node, z, k)),
  "leading-zeros-lzcnt": rule("ctlz(x) if lzcnt", (code, { x }) => code.op("lzcnt", working(x), x)),
  // The count is the index of the highest bit, subtracted from that of the last.
  "leading-zeros": rule("ctlz(x)", (code, { node, x }) => code.op("xor", 32, highestBit(code, node), imm(x.type.bits - 1))),
} };
