// Conversions between vectors: widening a half, narrowing a pair, and between integers and floats.
import type { Address } from "@ordo/codegen";
import { type DagNode, Flag, smallSplatOf, types } from "@ordo/core";
import { addressOf, isFoldableLoad } from "../addresses.ts";
import type { Code } from "../code.ts";
import { powerOfTwoBits } from "../floats.ts";
import { imm, type Vector } from "../operands.ts";
import { type Rules, rule } from "../rule.ts";
import { facts, lane, leadingZeros, pick, pooledSplat, signMask, unpack, zeros } from "./operands.ts";

/** The half of its operand that `node` converts, in the low 64 bits of a register. */
function halfOf(code: Code, { operand0: x, immediate }: DagNode): Vector {
  return immediate === 0 ? code.use(x) : code.op("pshufd", 0, code.use(x), pick(2, 3, 2, 3));
}

/** `x`, of which only the low `bits` are read: in memory, if it is a vector that is loaded only so far. */
function lowPart(code: Code, x: DagNode, bits: number): DagNode | Address {
  const vector = x.kind === "bitcast" && x.hasOneUse ? x.operand0 : x;
  if (vector.kind !== "insertelement" || !vector.hasOneUse || vector.operand2.small !== 0) return x;
  const element = vector.operand1;
  return element.type.bits >= bits && isFoldableLoad(code, element) ? addressOf(code, element) : x;
}

/** One instruction does a whole run of extensions of low halves. */
function extendLow(code: Code, node: DagNode, sign: "s" | "z"): Vector {
  let x = node.operand0;
  while (x.kind === `${sign}exthalf` && x.immediate === 0) x = x.operand0;
  const sizes = `${lane(x)}${lane(node)}` as "bw" | "bd" | "bq" | "wd" | "wq" | "dq";
  const read = ((code.vectorWidth || 128) * x.type.scalar.bits) / node.type.scalar.bits;
  return code.sse(
    `pmov${sign}x${sizes}`,
    x === node.operand0 || node.operand0.hasOneUse ? lowPart(code, x, read) : code.use(x),
  );
}

/** Converts both operands of `node`. An `undef` takes the place of the other, whose work it then shares. */
function convertPair(node: DagNode, convert: (operand: DagNode) => Vector): [Vector, Vector] {
  const [low, high] = node.operands;
  const first = convert(low);
  return [first, high.kind === "undef" || high === low ? first : convert(high)];
}

/** An instruction that narrows a pair does so in each half of 256 bits, which leaves the middle quarters exchanged. */
const inOrder = (code: Code, packed: Vector): Vector =>
  code.vectorWidth === 256 ? code.sse("vpermq", packed, pick(0, 2, 1, 3)) : packed;

/** What `node` clamps, as signed, to the range from `least` to `most`; `undefined` if it does anything else. */
function unclamped(node: DagNode, least: number, most: number): DagNode | undefined {
  if (node.kind === "undef") return node;
  const inner = (at: DagNode | undefined, kind: string, bound: number): DagNode | undefined =>
    at?.kind === kind && smallSplatOf(at.operand1) === bound ? at.operand0 : undefined;
  const aboveLeast = (at: DagNode | undefined): DagNode | undefined => inner(at, "smax", least);
  const belowMost = inner(node, "smin", most) ?? (least === 0 ? inner(node, "umin", most) : undefined);
  return aboveLeast(belowMost) ?? inner(aboveLeast(node), "smin", most);
}

/** Whether every lane under `node`, through any `truncpair` of doublewords, is clamped to the range. */
function isClamped(node: DagNode, least: number, most: number): boolean {
  if (node.kind !== "truncpair" || node.type.scalar.bits > 16) return unclamped(node, least, most) !== undefined;
  return node.operands.every((operand) => isClamped(operand, least, most));
}

type Pack = "packuswb" | "packsswb" | "packusdw" | "packssdw";

/** Narrows what is clamped to the range of `stem`, leaving the clamping to its saturation. */
function packClamped(code: Code, node: DagNode, stem: Pack, least: number, most: number): Vector | null {
  if (!isClamped(node, least, most)) return null;
  const pair = convertPair(node, (operand) => {
    const source = unclamped(operand, least, most);
    return source === undefined ? packClamped(code, operand, "packssdw", least, most)! : code.use(source);
  });
  return inOrder(code, code.sse(stem, ...pair));
}

/** The packing instructions saturate, so each lane is first brought into their range. */
function packTruncated(code: Code, node: DagNode): Vector {
  const { bits } = node.type.scalar;
  const fitsSigned = (operand: DagNode): boolean =>
    operand.kind === "undef" || node.hasFlags(Flag.NoSignedWrap) || facts.signBits(operand) > bits;
  const isSigned = (bits === 16 && !code.has("sse4.1")) || node.operands.every(fitsSigned);
  const pair = convertPair(node, (operand) => {
    const value = code.use(operand);
    if (isSigned) return fitsSigned(operand) ? value : code.sse("psrad", code.sse("pslld", value, imm(16)), imm(16));
    const fits = node.hasFlags(Flag.NoUnsignedWrap) || leadingZeros(operand) >= bits;
    return fits ? value : code.sse("pand", value, pooledSplat(code, 2 * bits, 2 ** bits - 1));
  });
  return inOrder(code, code.sse(`pack${isSigned ? "s" : "u"}s${bits === 16 ? "dw" : "wb"}`, ...pair));
}

const FROM_DOUBLES = { fptruncpair: "cvtpd2ps", fptosipair: "cvttpd2dq" } as const;
const TO_DOUBLES = { fpexthalf: "cvtps2pd", sitofphalf: "cvtdq2pd" } as const;

/** Each half of a lane converts exactly, so only their sum rounds. */
function unsignedToFloats(code: Code, value: Vector): Vector {
  const low = code.sse("cvtdq2ps", code.sse("pand", value, pooledSplat(code, 32, 0xffff)));
  const high = code.sse("cvtdq2ps", code.sse("psrld", value, imm(16)));
  return code.sse("addps", code.sse("mulps", high, pooledSplat(code, 32, powerOfTwoBits(types.float, 16))), low);
}

/** A lane that is too large as signed converts to the sign bit alone, which then lets in the rest. */
function floatsToUnsigned(code: Code, value: Vector): Vector {
  const small = code.sse("cvttps2dq", value);
  const rest = code.sse("cvttps2dq", code.sse("subps", value, pooledSplat(code, 32, powerOfTwoBits(types.float, 31))));
  return code.sse("por", code.sse("pand", rest, signMask(code, 32, small)), small);
}

/** A plain conversion that changes the width of the lanes is between 128 and 256 bits. */
// biome-ignore format: a rule reads best on one line
export const VECTOR_CONVERSIONS: Rules = { on: ["vector"], rules: {
  "cast": rule("bitcast(x)", (code, { x }) => code.use(x)),
  "zero-extend-low": rule("zext|zexthalf:low if sse4.1", (code, { node }) => extendLow(code, node, "z")),
  "sign-extend-low": rule("sext|sexthalf:low if sse4.1", (code, { node }) => extendLow(code, node, "s")),
  "zero-extend-half": rule("zexthalf(x)",
    (code, { node, x }) => code.sse(unpack(node.immediate === 1, x.type.scalar.bits), x, zeros(code))),
  "widen-mask": rule("sexthalf(x)", (_, { x }) => facts.signBits(x) === x.type.scalar.bits,
    (code, { node, x }) => code.sse(unpack(node.immediate === 1, x.type.scalar.bits), x, code.use(x))),
  "sign-extend-doublewords": rule("sexthalf(x:vi32)",
    (code, { node, x }) => code.sse(unpack(node.immediate === 1, 32), x, signMask(code, 32, code.use(x)))),
  "sign-extend-half": rule("sexthalf(x)", (code, { node, x }) => {
    const { bits } = x.type.scalar;
    const doubled = code.sse(unpack(node.immediate === 1, bits), x, code.use(x));
    return code.sse(`psra${lane<"w" | "d">(node)}`, doubled, imm(bits));
  }),

  "narrow-quadwords": rule("truncpair:vi32",
    (code, { node }) => inOrder(code, code.sse("shufps", ...convertPair(node, (x) => code.use(x)), pick(0, 2, 0, 2)))),
  "saturate-to-unsigned-bytes": rule("truncpair:vi8", (code, { node }) => packClamped(code, node, "packuswb", 0, 255)),
  "saturate-to-bytes": rule("truncpair:vi8", (code, { node }) => packClamped(code, node, "packsswb", -128, 127)),
  "saturate-to-words": rule("truncpair:vi16", (code, { node }) => packClamped(code, node, "packssdw", -32768, 32767)),
  "saturate-to-unsigned-words": rule("truncpair:vi16 if sse4.1",
    (code, { node }) => packClamped(code, node, "packusdw", 0, 65535)),
  "narrow-pair": rule("truncpair", (code, { node }) => packTruncated(code, node)),

  "half-to-doubles": rule("fpexthalf|sitofphalf",
    (code, { node }) => code.sse(TO_DOUBLES[node.kind], halfOf(code, node))),
  "doubles-to-half": rule("fptruncpair|fptosipair(x, undef)",
    (code, { node, x }) => code.sse(FROM_DOUBLES[node.kind], x)),
  "doubles-to-pair": rule("fptruncpair|fptosipair",
    (code, { node }) => code.sse("unpcklpd", ...convertPair(node, (x) => code.sse(FROM_DOUBLES[node.kind], x)))),
  "floats-to-doubles": rule("fpext(x)", (code, { x }) => code.sse("cvtps2pd", x)),
  "doubles-to-floats": rule("fptrunc(x)", (code, { x }) => code.sse("cvtpd2ps", x)),
  "signed-to-doubles": rule("sitofp:vf64(x)", (code, { x }) => code.sse("cvtdq2pd", x)),
  "doubles-to-signed": rule("fptosi(x:vf64)", (code, { x }) => code.sse("cvttpd2dq", x)),

  "signed-to-floats": rule("sitofp(x)", (code, { x }) => code.sse("cvtdq2ps", x)),
  "positive-to-floats": rule("uitofp(x)", (_, { node, x }) => node.hasFlags(Flag.NonNegative) || leadingZeros(x) > 0,
    (code, { x }) => code.sse("cvtdq2ps", x)),
  "unsigned-to-floats": rule("uitofp(x)", (code, { x }) => unsignedToFloats(code, code.use(x))),
  "floats-to-signed": rule("fptosi(x)", (code, { x }) => code.sse("cvttps2dq", x)),
  "floats-to-unsigned": rule("fptoui(x)", (code, { x }) => floatsToUnsigned(code, code.use(x))),
} };
