// Shifts of vectors. Before AVX2 all lanes go by one count. There are no shifts of bytes, and no arithmetic ones of
// 64 bits.
import { type DagNode, smallSplatOf } from "@ordo/core";
import type { Code } from "../code.ts";
import { zeroExtend } from "../extensions.ts";
import { type Immediate, imm, type Vector } from "../operands.ts";
import { type Rules, rule } from "../rule.ts";
import { blend, lane, pick, pooledLanes, pooledSplat, pooledVector, signMask, zeros } from "./operands.ts";

type Kind = "shl" | "lshr" | "ashr";

/** Shifts lanes of 16 bits or more by the low 64 bits of `count`. */
function shift(code: Code, kind: Kind, bits: number, value: Vector, count: Vector | Immediate): Vector {
  const stem =
    kind === "ashr"
      ? (`psra${lane<"w" | "d">(bits)}` as const)
      : (`ps${kind === "shl" ? "l" : "r"}l${lane<"w" | "d" | "q">(bits)}` as const);
  return typeof count === "number" ? code.sse(stem, value, count) : code.sse(stem, value, count);
}

/** Runs `shifted`. For an arithmetic shift that is missing, a negative lane is complemented around a logical one. */
function signed(
  code: Code,
  kind: Kind,
  bits: number,
  value: Vector,
  shifted: (kind: Kind, value: Vector) => Vector,
): Vector {
  if (kind !== "ashr" || bits === 16 || bits === 32) return shifted(kind, value);
  const sign = signMask(code, bits, value);
  return code.sse("pxor", shifted("lshr", code.sse("pxor", value, sign)), sign);
}

function byConstant(code: Code, written: Kind, bits: number, x: Vector, count: number): Vector {
  if (written === "shl" && count === 1) return code.sse(`padd${lane(bits)}`, x, x);
  return signed(code, written, bits, x, (kind, value) => {
    const shifted = shift(code, kind, Math.max(bits, 16), value, imm(count));
    const kept = kind === "shl" ? (0xff << count) & 0xff : 0xff >> count;
    return bits > 8 ? shifted : code.sse("pand", shifted, pooledSplat(code, 8, kept));
  });
}

function byRegister(code: Code, node: DagNode, count: Vector): Vector {
  const { bits } = node.type.scalar;
  return signed(code, node.kind as Kind, bits, code.use(node.operand0), (kind, value) =>
    shift(code, kind, bits, value, count),
  );
}

function byLanes(code: Code, node: DagNode, counts: DagNode): Vector {
  const { bits } = node.type.scalar;
  return signed(code, node.kind as Kind, bits, code.use(node.operand0), (kind, value) =>
    code.sse(kind === "ashr" ? "vpsravd" : `vps${kind === "shl" ? "l" : "r"}lv${lane<"d" | "q">(bits)}`, value, counts),
  );
}

function quadwordsInTurn(code: Code, node: DagNode, counts: Vector): Vector {
  const high = byRegister(code, node, code.sse("pshufd", counts, pick(2, 3, 2, 3)));
  return code.sse("movsd", high, byRegister(code, node, counts));
}

function doublewordsInTurn(code: Code, node: DagNode, counts: Vector): Vector {
  const [a, b, c, d] = [code.sse("punpckldq", counts, zeros(code)), code.sse("punpckhdq", counts, zeros(code))]
    .flatMap((pair) => [pair, code.sse("psrldq", pair, imm(8))])
    .map((count) => byRegister(code, node, count));
  return code.sse("shufps", code.sse("punpcklqdq", a, b), code.sse("punpckhqdq", c, d), pick(0, 3, 0, 3));
}

/** Shifts by each power of two in turn, and keeps that where the count has the bit, which is moved to the sign. */
function byBitsOfCounts(code: Code, kind: Kind, x: DagNode, counts: DagNode): Vector {
  const { bits } = x.type.scalar;
  let result: Vector = code.use(x);
  let signs = code.sse("psllw", counts, imm(bits === 8 ? 5 : 12));
  for (let step = bits / 2; step >= 1; step /= 2) {
    if (step < bits / 2) signs = code.sse(`padd${lane(bits)}`, signs, signs);
    result = blend(code, bits, signMask(code, bits, signs), byConstant(code, kind, bits, result, step), result);
  }
  return result;
}

function powersOfTwo(code: Code, { constant }: DagNode) {
  const counts = constant.kind === "aggregate" ? constant.elements : [];
  return pooledVector(
    code,
    16,
    counts.map((count) => (count.kind === "int" ? 1 << (count.small & 15) : 0)),
  );
}

/** A count of the lane's width or more gives poison. */
// biome-ignore format: a rule reads best on one line
export const VECTOR_SHIFTS: Rules = { on: ["vinteger"], rules: {
  "shift-lanes-by-constant": rule("shl|lshr|ashr(x, k@aggregate:uniform)", (code, { node, x, k }) =>
    byConstant(code, node.kind, x.type.scalar.bits, code.use(x), smallSplatOf(k) & (x.type.scalar.bits - 1))),
  "shift-lanes-by-scalar": rule("shl|lshr|ashr:vi16|vi32|vi64(_, splat(n))", (code, { node, n }) =>
    byRegister(code, node, code.toVector(32, n.type.bits < 32 ? zeroExtend(code, 16, code.use(n)) : code.use(n)))),
  "shift-each-lane": rule("shl|lshr|ashr:vi32|vi64(_, n) if avx2", (code, { node, n }) => byLanes(code, node, n)),
  "shift-lanes-by-first": rule("shl|lshr|ashr:vi16|vi32|vi64(_, z@shufflevector(n))",
    (_, { z }) => z.mask.every((each) => each === 0),
    (code, { node, n }) => byRegister(code, node, code.sse("pand", code.use(n), pooledLanes(code, [0xff, 0])))),
  "shift-words-by-product": rule("shl:vi16(x, k@aggregate)",
    (code, { x, k }) => code.sse("pmullw", x, powersOfTwo(code, k))),
  "shift-each-quadword": rule("shl|lshr|ashr:vi64(_, n)",
    (code, { node, n }) => quadwordsInTurn(code, node, code.use(n))),
  "shift-each-doubleword": rule("shl|lshr|ashr:vi32(_, n)",
    (code, { node, n }) => doublewordsInTurn(code, node, code.use(n))),
  "shift-by-bits-of-counts": rule("shl|lshr|ashr(x, n)",
    (code, { node, x, n }) => byBitsOfCounts(code, node.kind, x, n)),
} };
