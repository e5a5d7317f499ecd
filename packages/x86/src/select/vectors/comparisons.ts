// Comparisons that give lane masks, and the choices made with them. There are only equality and signed "greater", and
// SSE2 has neither for 64 bits.
import { type DagNode, intPredicates, smallSplatOf } from "@ordo/core";
import type { Code } from "../code.ts";
import { compareToMask, packed } from "../floats.ts";
import { imm, type Vector } from "../operands.ts";
import { type Rules, rule } from "../rule.ts";
import { blend, isZeroVector, lane, ones, pick, pooledLanes, pooledSplat, zeros } from "./operands.ts";

function equal(code: Code, x: DagNode, y: DagNode): Vector {
  if (x.type.scalar.bits < 64 || code.has("sse4.1")) return code.sse(`pcmpeq${lane(x)}`, x, y);
  const halves = code.sse("pcmpeqd", x, y);
  return code.sse("pand", code.sse("pshufd", halves, pick(1, 0, 3, 2)), halves);
}

/** Flipping the sign bits makes an unsigned comparison a signed one. The low half of 64 bits is always unsigned. */
function greater(code: Code, bits: number, isSigned: boolean, a: Vector, b: Vector): Vector {
  const isWhole = bits < 64 || code.has("sse4.2");
  if (isWhole && isSigned) return code.sse(`pcmpgt${lane(bits)}`, a, b);
  const compared = isWhole ? bits : 32;
  const sign = 1n << BigInt(compared - 1);
  const [x, y] = [a, b].map((value) =>
    code.sse("pxor", value, isSigned ? pooledLanes(code, [sign, sign]) : pooledSplat(code, compared, sign)),
  );
  if (isWhole) return code.sse(`pcmpgt${lane(bits)}`, x, y);
  const halves = code.sse("pcmpgtd", x, y);
  const highEqual = code.sse("pshufd", code.sse("pcmpeqd", x, y), pick(1, 1, 3, 3));
  const lowDecides = code.sse("pand", highEqual, code.sse("pshufd", halves, pick(0, 0, 2, 2)));
  return code.sse("por", code.sse("pshufd", halves, pick(1, 1, 3, 3)), lowDecides);
}

/** Whether the instructions compute the opposite of a comparison more directly than the comparison itself. */
function isComputedInverted(code: Code, { predicate, type }: DagNode): boolean {
  if (predicate[0] === "u" && type.scalar.bits <= (code.has("sse4.1") ? 32 : 16)) return predicate[2] === "t";
  return predicate === "ne" || predicate[2] === "e";
}

/** The mask of the `icmpmask` `node`, or its complement if {@link isComputedInverted}. */
function compare(code: Code, node: DagNode): Vector {
  const { bits } = node.type.scalar;
  const predicate = isComputedInverted(code, node) ? intPredicates[node.predicate].inverse : node.predicate;
  const [x, y] = node.operands;
  if (predicate === "eq") return equal(code, x, y);
  const [high, low] = (predicate[1] === "g" ? [x, y] : [y, x]).map((operand) => code.use(operand));
  if (predicate[2] === "t") return greater(code, bits, predicate[0] === "s", high, low);
  if (bits === 32) return code.sse("pcmpeqd", code.sse("pmaxud", high, low), high);
  return code.sse(`pcmpeq${lane(bits)}`, code.sse(`psubus${lane<"b" | "w">(bits)}`, low, high), zeros(code));
}

/** `base + (mask & change)`, if `updated` is `base + change` and has no other use; and the same for a difference. */
function maskedUpdate(
  code: Code,
  masking: "pand" | "pandn",
  mask: Vector,
  base: DagNode,
  updated: DagNode,
): Vector | null {
  const { kind, operand0, operand1 } = updated;
  if ((kind !== "add" && kind !== "sub") || !updated.hasOneUse) return null;
  const change = operand0 === base ? operand1 : kind === "add" && operand1 === base ? operand0 : null;
  return change && code.sse(`p${kind}${lane(base)}`, code.use(base), code.sse(masking, mask, change));
}

function choose(code: Code, mask: Vector, x: DagNode, y: DagNode): Vector {
  const update = maskedUpdate(code, "pand", mask, y, x) ?? maskedUpdate(code, "pandn", mask, x, y);
  if (update !== null) return update;
  if (isZeroVector(y)) return code.sse("pand", mask, x);
  if (isZeroVector(x)) return code.sse("pandn", mask, y);
  return smallSplatOf(x) === -1 ? code.sse("por", mask, y) : blend(code, x.type.scalar.bits, mask, x, y);
}

const EXTREMA = { umin: "pminu", umax: "pmaxu", smin: "pmins", smax: "pmaxs" } as const;

function extremumByBlend(code: Code, { kind, type }: DagNode, a: Vector, b: Vector): Vector {
  const isGreater = greater(code, type.scalar.bits, kind[0] === "s", a, b);
  return kind.endsWith("min")
    ? blend(code, type.scalar.bits, isGreater, b, a)
    : blend(code, type.scalar.bits, isGreater, a, b);
}

/** The rules for minima and maxima of floats come before these. */
// biome-ignore format: a rule reads best on one line
export const VECTOR_COMPARISONS: Rules = { on: ["vector", "i32"], rules: {
  "inverted-mask": rule("icmpmask", (code, { node }) => isComputedInverted(code, node),
    (code, { node }) => code.sse("pxor", compare(code, node), ones(code))),
  "mask": rule("icmpmask", (code, { node }) => compare(code, node)),
  "float-mask": rule("fcmpmask", (code, { node }) => compareToMask(code, node)),
  "blend-inverted": rule("blend(c@icmpmask:once, x, y)", (code, { c }) => isComputedInverted(code, c),
    (code, { c, x, y }) => choose(code, compare(code, c), y, x)),
  "blend": rule("blend(c, x, y)", (code, { c, x, y }) => choose(code, code.use(c), x, y)),

  "byte-extremum": rule("umin|umax:vi8(x, y)", (code, { node, x, y }) => code.sse(`${EXTREMA[node.kind]}b`, x, y)),
  "word-extremum": rule("smin|smax:vi16(x, y)", (code, { node, x, y }) => code.sse(`${EXTREMA[node.kind]}w`, x, y)),
  "extremum-sse4": rule("umin|umax|smin|smax:vi8|vi16|vi32(x, y) if sse4.1",
    (code, { node, x, y }) => code.sse(`${EXTREMA[node.kind]}${lane<"b" | "w" | "d">(x)}`, x, y)),
  "unsigned-word-minimum": rule("umin:vi16(x, y)", (code, { x, y }) => code.sse("psubw", x, code.sse("psubusw", x, y))),
  "unsigned-word-maximum": rule("umax:vi16(x, y)",
    (code, { x, y }) => code.sse("paddw", code.use(y), code.sse("psubusw", x, y))),
  "extremum-by-blend": rule("umin|umax|smin|smax:vector(x, y)",
    (code, { node, x, y }) => extremumByBlend(code, node, code.use(x), code.use(y))),

  "bits-of-bytes": rule("maskbits(x:vi8)", (code, { x }) => code.sse("pmovmskb", x)),
  "bits-of-words": rule("maskbits(x:vi16:v128)",
    (code, { x }) => code.sse("pmovmskb", code.sse("packsswb", x, zeros(code)))),
  "bits-of-wide-words": rule("maskbits(x:vi16)", (code, { x }) =>
    code.op("pmovmskb", 0, code.op("packsswb", 0, code.use(x), code.sse("vextracti128", code.use(x), imm(1))))),
  "bits-of-lanes": rule("maskbits(x)", (code, { x }) => code.sse(`movmsk${packed(x)}`, x)),
} };
