// Shifts of vectors. SSE2 shifts all lanes by one count, has no shifts of bytes, and no arithmetic one of 64 bits.
import type { Register } from "@ordo/codegen";
import { type DagNode, smallSplatOf } from "@ordo/core";
import type { Code } from "../code.ts";
import { zeroExtend } from "../extensions.ts";
import { pooledSplat } from "../floats.ts";
import { blend, forLanes, pick, pooledLanes, signMask, vectorOf, zeros } from "./operands.ts";

const STEMS: Readonly<Record<string, string>> = { shl: "psll", lshr: "psrl", ashr: "psra" };

/** A shift of one kind and lane width. */
class Shift {
  private readonly code: Code;
  private readonly kind: string;
  private readonly bits: number;

  constructor(code: Code, kind: string, bits: number) {
    this.code = code;
    this.kind = kind;
    this.bits = bits;
  }

  private get isMissingArithmetic(): boolean {
    return this.kind === "ashr" && (this.bits === 8 || this.bits === 64);
  }

  /** An arithmetic shift from a logical one: a negative lane is complemented before and after. */
  private throughLogical(
    value: Register,
    shift: (logical: Shift, value: Register) => Register,
    target?: Register,
  ): Register {
    const { code, bits } = this;
    const sign = signMask(code, bits, value);
    return code.sse("pxor", shift(new Shift(code, "lshr", bits), code.sse("pxor", value, sign)), sign, target);
  }

  byConstant(value: Register, count: number, target?: Register): Register {
    const { code, kind, bits } = this;
    if (kind === "shl" && count === 1) return code.sse(forLanes("padd", bits), value, value, target);
    if (this.isMissingArithmetic) return this.throughLogical(value, (shift, x) => shift.byConstant(x, count), target);
    if (bits > 8) return code.sseShift(forLanes(STEMS[kind], bits), value, count, target);
    const kept = kind === "shl" ? (0xff << count) & 0xff : 0xff >> count;
    return code.sse("pand", code.sseShift(forLanes(STEMS[kind], 16), value, count), pooledSplat(code, 8, kept), target);
  }

  /** By the low 64 bits of `count`, for lanes wider than a byte. */
  byRegister(value: Register, count: Register, target?: Register): Register {
    if (this.isMissingArithmetic) return this.throughLogical(value, (shift, x) => shift.byRegister(x, count), target);
    return this.code.sse(forLanes(STEMS[this.kind], this.bits), value, count, target);
  }

  /** Each lane by its own count. */
  byLanes(value: Register, counts: Register, target: Register): void {
    const { code, bits } = this;
    if (bits === 64) {
      const high = this.byRegister(value, code.sseUnary("pshufd", counts, undefined, pick(2, 3, 2, 3)));
      code.sse("movsd", high, this.byRegister(value, counts), target);
    } else if (bits === 32) {
      const pairs = [code.sse("punpckldq", counts, zeros(code)), code.sse("punpckhdq", counts, zeros(code))];
      const [a, b, c, d] = pairs
        .flatMap((pair) => [pair, code.sseShift("psrldq", pair, 8)])
        .map((count) => this.byRegister(value, count));
      code.sse("shufps", code.sse("punpcklqdq", a, b), code.sse("punpckhqdq", c, d), target, pick(0, 3, 0, 3));
    } else this.byBitsOfCounts(value, counts, target);
  }

  /** Shifts by each power of two in turn, and keeps that where the count has the bit, which is moved to the sign. */
  private byBitsOfCounts(value: Register, counts: Register, target: Register): void {
    const { code, bits } = this;
    let result = value;
    let signs = code.sseShift("psllw", counts, bits === 8 ? 5 : 12);
    for (let step = bits / 2; step >= 1; step /= 2) {
      result = blend(
        code,
        signMask(code, bits, signs),
        this.byConstant(result, step),
        result,
        step === 1 ? target : undefined,
      );
      if (step > 1) signs = code.sse(forLanes("padd", bits), signs, signs);
    }
  }
}

/** The count in the low 64 bits of a register, if every lane of `amount` has the same. */
function uniformCount(code: Code, amount: DagNode, bits: number): Register | undefined {
  if (amount.kind === "splat") {
    const count = code.use(amount.operand0);
    return code.toVector(32, bits < 32 ? zeroExtend(code, bits, count, code.fresh(32)) : count);
  }
  if (amount.kind !== "shufflevector" || amount.mask.some((lane) => lane !== 0)) return undefined;
  return code.sse("pand", vectorOf(code, amount.operand0), pooledLanes(code, [0xff, 0]));
}

/** Selects `shl`, `lshr` and `ashr`. */
export function selectShift(code: Code, node: DagNode): void {
  const { bits } = node.type.scalar;
  const shift = new Shift(code, node.kind, bits);
  const value = vectorOf(code, node.operand0);
  const amount = node.operand1;
  const target = code.define(node);
  const constant = smallSplatOf(amount);
  const count = bits > 8 && Number.isNaN(constant) ? uniformCount(code, amount, bits) : undefined;
  if (!Number.isNaN(constant)) shift.byConstant(value, constant & (bits - 1), target);
  else if (count !== undefined) shift.byRegister(value, count, target);
  else if (node.kind === "shl" && bits === 16 && amount.kind === "aggregate" && amount.constant.kind === "aggregate") {
    const factors = amount.constant.elements.map((lane) => (lane.kind === "int" ? 1 << (lane.small & 15) : 0));
    code.sse("pmullw", value, pooledLanes(code, factors), target);
  } else shift.byLanes(value, vectorOf(code, amount), target);
}
