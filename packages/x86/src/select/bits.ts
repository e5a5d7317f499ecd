// Shifts, rotations, single bits and bit counts.
import type { Register } from "@ordo/codegen";
import { type DagNode, Flag } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { matchSum, sourceOf } from "./addresses.ts";
import { type Code, workingWidth } from "./code.ts";
import { isZeroExtended } from "./extensions.ts";

/** The instruction for each shift. */
export const SHIFT_STEMS: Readonly<Record<string, string>> = { shl: "shl", lshr: "shr", ashr: "sar" };

/** The register for a count of which the processor reads only the bits below `modulus`. */
export function countOf(code: Code, amount: DagNode, modulus: number): Register {
  const mask = modulus - 1;
  for (let node = amount; ; node = node.operand0) {
    const { kind } = node;
    if (kind === "zext" || kind === "anyext" || (kind === "trunc" && node.type.bits >= 8)) continue;
    if (kind === "and" && node.type.bits >= 8 && (node.operand1.small & mask) === mask) continue;
    if (kind === "sub" && node.hasOneUse && node.operand0.small % modulus === 0) {
      return code.inPlace("neg", 32, code.use(node.operand1));
    }
    return code.use(node);
  }
}

function emitShift(code: Code, stem: string, width: number, value: DagNode, amount: DagNode, target: Register): void {
  if (amount.kind === "int") code.withImmediate(stem, width, code.use(value), amount.small & (width - 1), target);
  else code.emit(stem, "rc", width, [target, code.use(value), countOf(code, amount, Math.max(width, 32))]);
}

/** Selects `shl`, `lshr` and `ashr`. */
export function selectShift(code: Code, node: DagNode): void {
  const { kind, type } = node;
  const value = node.operand0;
  const count = node.operand1.small;
  const isFree = kind === "shl" || (kind === "lshr" && isZeroExtended(code, value));
  const width = isFree ? workingWidth(type) : type.bits;
  if (kind === "shl" && count <= 3) {
    const isCopySaved = count > 1 && (!value.hasOneUse || value.kind === "register");
    const sum = matchSum(code, node, isCopySaved || code.selection.flagsAreLive);
    if (sum !== null) {
      code.unary("lea", width, sum, code.define(node));
      return;
    }
  }
  emitShift(code, SHIFT_STEMS[kind], width, value, node.operand1, code.define(node));
}

/** Selects `fshl` and `fshr`. Those narrower than 32 bits are rotations. */
export function selectFunnelShift(code: Code, node: DagNode): void {
  const width = node.type.bits;
  const isLeft = node.kind === "fshl";
  const kept = node.operand(isLeft ? 0 : 1);
  const entering = node.operand(isLeft ? 1 : 0);
  const amount = node.operand2;
  const target = code.define(node);
  const count = amount.kind === "int" ? Number(amount.value % BigInt(width)) : -1;
  if (kept === entering) {
    const stem = isLeft ? "rol" : "ror";
    if (count >= 0) code.withImmediate(stem, width, code.use(kept), count, target);
    else code.emit(stem, "rc", width, [target, code.use(kept), countOf(code, amount, width)]);
    return;
  }
  const stem = isLeft ? "shld" : "shrd";
  if (count >= 0) code.emit(stem, "rri", width, [target, code.use(kept), code.use(entering)], null, count);
  else code.emit(stem, "rrc", width, [target, code.use(kept), code.use(entering), countOf(code, amount, width)]);
}

/** The `n` of a node `1 << n` that has no other use, or `null`. */
export function singleBitIndex(node: DagNode): DagNode | null {
  return node.kind === "shl" && node.hasOneUse && node.operand0.small === 1 ? node.operand1 : null;
}

function clearedBitIndex(node: DagNode): DagNode | null {
  return node.kind === "xor" && node.hasOneUse && node.operand1.small === -1 ? singleBitIndex(node.operand0) : null;
}

/** Selects an `or`, `xor` or `and` that sets, flips or clears one bit of variable position. False for any other. */
export function selectBitUpdate(code: Code, node: DagNode): boolean {
  const width = workingWidth(node.type);
  for (let side = 0; side < 2; side++) {
    const index = node.kind === "and" ? clearedBitIndex(node.operand(side)) : singleBitIndex(node.operand(side));
    if (index === null) continue;
    const stem = node.kind === "and" ? "btr" : node.kind === "or" ? "bts" : "btc";
    code.binary(stem, width, code.use(node.operand(1 - side)), countOf(code, index, width), code.define(node));
    return true;
  }
  return false;
}

/** Selects `bswap`. */
export function selectByteSwap(code: Code, node: DagNode): void {
  const value = code.use(node.operand0);
  if (node.type.bits === 16) code.withImmediate("rol", 16, value, 8, code.define(node));
  else code.inPlace("bswap", node.type.bits, value, code.define(node));
}

/** The index that `stem` finds in the operand of `node`, or `ifZero` if that may be zero and is. */
function scan(code: Code, stem: string, node: DagNode, ifZero: number, target: Register): Register {
  const width = node.type.bits;
  const source = sourceOf(code, node.operand0);
  // Where `tzcnt` is unknown it runs as `bsf`, and they agree on all but zero.
  if (node.hasFlags(Flag.NonNegative)) return code.unary(stem === "bsf" ? "tzcnt" : stem, width, source, target);
  const fallback = code.integer(width, ifZero);
  const found = code.unary(stem, width, source);
  code.emit("cmov", "rr", width, [target, found, fallback]).condition = Condition.Equal;
  return target;
}

/** Selects `cttz`. */
export function selectTrailingZeros(code: Code, node: DagNode): void {
  scan(code, "bsf", node, node.type.bits, code.define(node));
}

/** Selects `ctlz`, which is the index of the highest bit subtracted from that of the last. */
export function selectLeadingZeros(code: Code, node: DagNode): void {
  const width = node.type.bits;
  const highest = scan(code, "bsr", node, 2 * width - 1, code.fresh(width));
  code.withImmediate("xor", 32, highest, width - 1, code.define(node));
}
