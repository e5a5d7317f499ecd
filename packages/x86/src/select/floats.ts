// `float` and `double` in SSE registers. Most rules also serve vectors, whose instructions differ only in the suffix.
import { constants, type DagNode, type FloatPredicate, floatPredicates, type Type, types } from "@ordo/core";
import { addressOf } from "./addresses.ts";
import type { Code } from "./code.ts";
import { compared } from "./comparisons.ts";
import { load } from "./memory.ts";
import { type General, imm, type Vector, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";
import { pooledSplat, zeros } from "./vectors/operands.ts";

/** The suffix of the instructions on one `float` or `double`. */
export const scalar = ({ type }: DagNode): "ss" | "sd" => (type.scalar.bits === 64 ? "sd" : "ss");

/** The suffix of the instructions on a vector of them. */
export const packed = ({ type }: DagNode): "ps" | "pd" => (type.scalar.bits === 64 ? "pd" : "ps");

/** The suffix for a float or a vector of floats. */
export const suffix = (node: DagNode) => (node.type.kind === "vector" ? packed(node) : scalar(node));

const ARITHMETIC = { fadd: "add", fsub: "sub", fmul: "mul", fdiv: "div" } as const;

/** The sign bit in each lane of `x`, or with `offset` -1 all the others. */
function signBits(code: Code, { type }: DagNode, offset = 0n) {
  return pooledSplat(code, type.scalar.bits, (1n << BigInt(type.scalar.bits - 1)) + offset);
}

/** The immediate of `cmpps` and its kin for each predicate. Those from 8 on need VEX. */
// biome-ignore format: in the order of the immediates
const MASK_PREDICATES: Readonly<Partial<Record<FloatPredicate, number>>> = {
  oeq: 0, olt: 1, ole: 2, uno: 3, une: 4, uge: 5, ugt: 6, ord: 7, ueq: 8, ult: 9, ule: 10, one: 12, oge: 13, ogt: 14,
};

/** Makes each lane all ones where the comparison holds, and zero elsewhere. */
export function compareToMask(code: Code, compare: DagNode): Vector {
  const { floatPredicate, operand0: x, operand1: y } = compare;
  const mask = (predicate: FloatPredicate, a: DagNode, b: DagNode | Vector): Vector =>
    code.sse(`cmp${suffix(x)}`, a, b, imm(MASK_PREDICATES[predicate]!));
  if (MASK_PREDICATES[floatPredicate]! < 8 || code.has("avx"))
    return mask(floatPredicate, x, compared(code, compare, y));
  if (floatPredicate === "ueq") return code.sse("orps", mask("oeq", x, code.use(y)), mask("uno", x, code.use(y)));
  if (floatPredicate === "one") return code.sse("andps", mask("une", x, code.use(y)), mask("ord", x, code.use(y)));
  return mask(floatPredicates[floatPredicate].swapped, y, compared(code, compare, x));
}

/** `ifSet` where `mask` is all ones, and `ifClear` where it is zero. */
function blendFloats(code: Code, mask: Vector, ifSet: DagNode, ifClear: DagNode | Vector): Vector {
  if (code.has("avx")) return code.sse(`vblendv${packed(ifSet)}`, ifClear, ifSet, mask);
  const chosen = code.sse("andps", code.use(ifSet), mask);
  return code.sse("orps", code.sse("andnps", mask, ifClear), chosen);
}

const minimum = (code: Code, { x, y }: { x: DagNode; y: DagNode }): Vector => code.sse(`min${suffix(x)}`, x, y);
const maximum = (code: Code, { x, y }: { x: DagNode; y: DagNode }): Vector => code.sse(`max${suffix(x)}`, x, y);

/** `min y, x` gives `x` if either is NaN, so only a NaN in `x` needs mending. */
function numberExtremum(code: Code, stem: "min" | "max", x: DagNode, y: DagNode): Vector {
  const isMissing = code.sse(`cmp${suffix(x)}`, x, code.use(x), imm(MASK_PREDICATES.uno!));
  return blendFloats(code, isMissing, y, code.sse(`${stem}${suffix(x)}`, code.use(y), x));
}

const comparesOwnType = (_: Code, { node, c }: { node: DagNode; c: DagNode }): boolean => c.operand0.type === node.type;

/** Arithmetic and choices. */
// biome-ignore format: a rule reads best on one line
export const FLOATS: Rules = { on: ["f32", "f64", "vfloat"], rules: {
  "float-zero": rule("float:zeros", (code) => zeros(code)),
  "float-constant": rule("float", (code, { node }) => load(code, node.type, code.pooled(node.constant), 16)),
  "float-arithmetic": rule("fadd|fsub|fmul|fdiv(x, y)",
    (code, { node, x, y }) => code.sse(`${ARITHMETIC[node.kind]}${suffix(x)}`, x, y)),
  "square-root": rule("sqrt(x)", (code, { x }) => code.sse(`sqrt${suffix(x)}`, x)),
  "flip-sign": rule("fneg(x)", (code, { x }) => code.sse("xorps", x, signBits(code, x))),
  "clear-sign": rule("fabs(x)", (code, { x }) => code.sse("andps", x, signBits(code, x, -1n))),
  "copy-sign": rule("copysign(x, y)", (code, { x, y }) =>
    code.sse("orps", code.sse("andps", x, signBits(code, x, -1n)), code.sse("andps", y, signBits(code, x)))),

  "minimum-of-numbers": rule("minnum:nnan(x, y)", minimum),
  "maximum-of-numbers": rule("maxnum:nnan(x, y)", maximum),
  "minimum-number": rule("minnum(x, y)", (code, { x, y }) => numberExtremum(code, "min", x, y)),
  "maximum-number": rule("maxnum(x, y)", (code, { x, y }) => numberExtremum(code, "max", x, y)),
  // `min x, y` is exactly `x < y ? x : y`, whichever way that is written, and `max` likewise.
  "minimum-olt": rule("select|blend(fcmp|fcmpmask:olt(x, y), x, y)", minimum),
  "minimum-ogt": rule("select|blend(fcmp|fcmpmask:ogt(y, x), x, y)", minimum),
  "minimum-uge": rule("select|blend(fcmp|fcmpmask:uge(x, y), y, x)", minimum),
  "minimum-ule": rule("select|blend(fcmp|fcmpmask:ule(y, x), y, x)", minimum),
  "maximum-ogt": rule("select|blend(fcmp|fcmpmask:ogt(x, y), x, y)", maximum),
  "maximum-olt": rule("select|blend(fcmp|fcmpmask:olt(y, x), x, y)", maximum),
  "maximum-ule": rule("select|blend(fcmp|fcmpmask:ule(x, y), y, x)", maximum),
  "maximum-uge": rule("select|blend(fcmp|fcmpmask:uge(y, x), y, x)", maximum),

  "float-or-zero": rule("select(c@fcmp, x, float:zeros)", comparesOwnType,
    (code, { c, x }) => code.sse("andps", compareToMask(code, c), x)),
  "zero-or-float": rule("select(c@fcmp, float:zeros, y)", comparesOwnType,
    (code, { c, y }) => code.sse("andnps", compareToMask(code, c), y)),
  "choose-by-mask": rule("select(c@fcmp, x, y)", comparesOwnType,
    (code, { c, x, y }) => blendFloats(code, compareToMask(code, c), x, y)),
} };

/** The bits of the `float` or `double` 2^`exponent`. */
export function powerOfTwoBits(type: Type, exponent: number): bigint {
  return type.bits === 64 ? BigInt(1023 + exponent) << 52n : BigInt(127 + exponent) << 23n;
}

/** As the low bits of 2^52, a 32-bit integer counts in ones. */
function unsignedToDouble(code: Code, x: DagNode): Vector {
  const bias = () => pooledSplat(code, 64, powerOfTwoBits(types.double, 52));
  return code.sse("subsd", code.sse("orps", code.toVector(32, code.use(x)), bias()), bias());
}

/** A value that is too large as signed converts to the sign bit alone, which then lets in the rest. */
function toUnsignedWord(code: Code, x: DagNode): General {
  const width = code.wordBits;
  const half = code.pooled(constants.floatFromBits(x.type, powerOfTwoBits(x.type, width - 1)));
  const small = code.op(`cvtt${scalar(x)}2si`, width, code.use(x));
  const rest = code.op(`cvtt${scalar(x)}2si`, width, code.sse(`sub${scalar(x)}`, x, half));
  return code.op("or", width, code.op("and", width, rest, code.op("sar", width, small, imm(width - 1))), small);
}

/** Conversions of scalars. Those of the x87 come first. */
// biome-ignore format: a rule reads best on one line
export const FLOAT_CONVERSIONS: Rules = { on: ["f32", "f64", "integer"], rules: {
  "load-as-other-class": rule("bitcast(x@load:foldable)",
    (code, { node, x }) => load(code, node.type, addressOf(code, x), 1)),
  "bits-of-float": rule("bitcast(x:float)", (code, { x }) => code.fromVector(x.type.bits, code.use(x))),
  "float-of-bits": rule("bitcast(x:integer)", (code, { x }) => code.toVector(x.type.bits, code.use(x))),
  "float-to-double": rule("fpext(x:f32)", (code, { x }) => code.sse("cvtss2sd", x)),
  "double-to-float": rule("fptrunc(x:f64)", (code, { x }) => code.sse("cvtsd2ss", x)),

  // The lanes of a vector convert in half the time. They all get `x`, so that no other raises an exception.
  "whole-part-of-float": rule("sitofp:f32(fptosi:i32(x:f32))",
    (code, { x }) => code.sse("cvtdq2ps", code.sse("cvttps2dq", code.sse("pshufd", code.use(x), imm(0))))),
  "whole-part-of-double": rule("sitofp:f64(fptosi:i32(x:f64))",
    (code, { x }) => code.sse("cvtdq2pd", code.sse("cvttpd2dq", code.sse("pshufd", code.use(x), imm(0x44))))),
  "signed-to-float": rule("sitofp(x)", (code, { node, x }) => code.op(`cvtsi2${scalar(node)}`, working(x), x)),
  "positive-to-float": rule("uitofp:nneg(x)", (code, { node, x }) => code.op(`cvtsi2${scalar(node)}`, working(x), x)),
  "unsigned-to-float-64": rule("uitofp(x:i32) if 64bit",
    (code, { node, x }) => code.op(`cvtsi2${scalar(node)}`, 64, code.widened(code.op("mov", 32, x), 64))),
  "unsigned-to-double": rule("uitofp:f64(x:i32)", (code, { x }) => unsignedToDouble(code, x)),
  "unsigned-to-float": rule("uitofp:f32(x:i32)", (code, { x }) => code.sse("cvtsd2ss", unsignedToDouble(code, x))),
  "float-to-signed": rule("fptosi(x)", (code, { node, x }) => code.op(`cvtt${scalar(x)}2si`, working(node), x)),
  "float-to-narrow-unsigned": rule("fptoui:i32(x) if 64bit", (code, { x }) => code.op(`cvtt${scalar(x)}2si`, 64, x)),
  "float-to-unsigned": rule("fptoui(x)", (code, { x }) => toUnsignedWord(code, x)),
} };
