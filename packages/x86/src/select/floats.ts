// `float` and `double` in SSE registers. The arithmetic also serves vectors, which differ only in the suffix.
import type { Register } from "@ordo/codegen";
import { constants, type DagNode, Flag, type FloatPredicate, isZero, type Type, types } from "@ordo/core";
import { VECTOR_ZERO } from "../machine/pseudos.ts";
import { addressOf, isFoldableLoad, sourceOf } from "./addresses.ts";
import type { Code, Source } from "./code.ts";
import { zeroExtend } from "./extensions.ts";
import { emitLoad } from "./memory.ts";

/** The suffix of the instructions on one `float` or `double`. */
export function scalarSuffix(type: Type): string {
  return type.bits === 64 ? "sd" : "ss";
}

/** The suffix of the instructions on a float or a vector of floats. */
export function floatSuffix(type: Type): string {
  return type.kind !== "vector" ? scalarSuffix(type) : type.element.bits === 64 ? "pd" : "ps";
}

/** A fresh register for a value of `type`. */
function freshLike(code: Code, type: Type): Register {
  return code.freshVector(type.kind === "vector" ? 16 : type.bits / 8);
}

/** A float or vector as the second operand of an instruction: in memory if it is loaded, or a constant, just for this. */
export function floatSourceOf(code: Code, node: DagNode): Source {
  const isPooled = (node.kind === "float" || node.kind === "aggregate") && node.hasOneUse && !isZero(node.constant);
  return isPooled ? code.pooled(node.constant) : sourceOf(code, node);
}

/** The address of a vector with `value` in each lane of `bits` bits. */
export function pooledSplat(code: Code, bits: number, value: number | bigint): Source {
  return code.pooled(constants.intOrSplat(types.vector(types.int(bits), 128 / bits), value));
}

/** Selects `float`. */
export function selectFloatConstant(code: Code, node: DagNode): void {
  if (isZero(node.constant)) code.append(VECTOR_ZERO, [code.define(node)]);
  else emitLoad(code, node.type, code.pooled(node.constant), 16, code.define(node));
}

/** Emits `stem` on the two operands of `node`, exchanging them if that lets one stay in memory. */
export function emitSseBinary(code: Code, stem: string, node: DagNode, isCommutative = node.isCommutative): void {
  const lhs = node.operand0;
  const rhs = node.operand1;
  const isSwapped =
    isCommutative &&
    (lhs.isConstant() || (isFoldableLoad(code, lhs) && !isFoldableLoad(code, rhs) && !rhs.isConstant()));
  code.sse(stem, code.use(isSwapped ? rhs : lhs), floatSourceOf(code, isSwapped ? lhs : rhs), code.define(node));
}

const ARITHMETIC_STEMS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  fadd: { ss: "addss", sd: "addsd", ps: "addps", pd: "addpd" },
  fsub: { ss: "subss", sd: "subsd", ps: "subps", pd: "subpd" },
  fmul: { ss: "mulss", sd: "mulsd", ps: "mulps", pd: "mulpd" },
  fdiv: { ss: "divss", sd: "divsd", ps: "divps", pd: "divpd" },
};

/** Selects `fadd`, `fsub`, `fmul` and `fdiv`. */
export function selectFloatArithmetic(code: Code, node: DagNode): void {
  emitSseBinary(code, ARITHMETIC_STEMS[node.kind][floatSuffix(node.type)], node);
}

/** Selects `sqrt`. */
export function selectSquareRoot(code: Code, node: DagNode): void {
  code.sseUnary(`sqrt${floatSuffix(node.type)}`, sourceOf(code, node.operand0), code.define(node));
}

/** Selects `fneg`, `fabs` and `copysign`, which work on the sign bit alone. */
export function selectSignOperation(code: Code, node: DagNode): void {
  const { kind, type } = node;
  const { bits } = type.scalar;
  const sign = 1n << BigInt(bits - 1);
  const value = code.use(node.operand0);
  if (kind === "fneg") code.sse("xorps", value, pooledSplat(code, bits, sign), code.define(node));
  else if (kind === "fabs") code.sse("andps", value, pooledSplat(code, bits, sign - 1n), code.define(node));
  else {
    const magnitude = code.sse("andps", value, pooledSplat(code, bits, sign - 1n), freshLike(code, type));
    const signs = code.sse("andps", code.use(node.operand1), pooledSplat(code, bits, sign), freshLike(code, type));
    code.sse("orps", magnitude, signs, code.define(node));
  }
}

/** The immediate of `cmpps` and its kin for each predicate; 8 more means that the operands are exchanged. */
const MASK_PREDICATES: Readonly<Partial<Record<FloatPredicate, number>>> = {
  oeq: 0,
  olt: 1,
  ole: 2,
  uno: 3,
  une: 4,
  uge: 5,
  ugt: 6,
  ord: 7,
  ogt: 9,
  oge: 10,
  ule: 13,
  ult: 14,
};

/** Makes each lane all ones where the comparison `compare` holds, and zero elsewhere. */
export function compareToMask(code: Code, compare: DagNode, suffix: string, target: Register): Register {
  const stem = `cmp${suffix}`;
  const predicate = compare.floatPredicate;
  const immediate = MASK_PREDICATES[predicate];
  if (immediate !== undefined) {
    const rhs = compare.operand(immediate >= 8 ? 0 : 1);
    const source = compare.hasOneUse ? floatSourceOf(code, rhs) : code.use(rhs);
    return code.sse(stem, code.use(compare.operand(immediate >= 8 ? 1 : 0)), source, target, immediate & 7);
  }
  const [lhs, rhs] = compare.operands.map((operand) => code.use(operand));
  const isEqual = predicate === "ueq";
  const equality = code.sse(stem, lhs, rhs, undefined, MASK_PREDICATES[isEqual ? "oeq" : "une"]);
  const order = code.sse(stem, lhs, rhs, undefined, MASK_PREDICATES[isEqual ? "uno" : "ord"]);
  return code.sse(isEqual ? "orps" : "andps", equality, order, target);
}

/** Selects `minnum` and `maxnum`. `min b, a` gives `a` if either is NaN, so only a NaN in `a` needs mending. */
export function selectNumberExtremum(code: Code, node: DagNode): void {
  const { type } = node;
  const suffix = floatSuffix(type);
  const stem = node.kind.slice(0, 3) + suffix;
  const [a, b] = node.operands.map((operand) => code.use(operand));
  if (node.hasFlags(Flag.NoNaNs)) {
    code.sse(stem, a, b, code.define(node));
    return;
  }
  const isMissing = code.sse(`cmp${suffix}`, a, a, freshLike(code, type), MASK_PREDICATES.uno);
  const other = code.sse("andps", b, isMissing, freshLike(code, type));
  const extremum = code.sse("andnps", isMissing, code.sse(stem, b, a, freshLike(code, type)), freshLike(code, type));
  code.sse("orps", extremum, other, code.define(node));
}

/** Selects a `bitcast` between an integer and a float. */
export function selectScalarBitcast(code: Code, node: DagNode): void {
  const value = node.operand0;
  if (isFoldableLoad(code, value)) emitLoad(code, node.type, addressOf(code, value), 1, code.define(node));
  else if (node.type.kind === "int") code.fromVector(node.type.bits, code.use(value), code.define(node));
  else code.toVector(node.type.bits, code.use(value), code.define(node));
}

/** Selects `fpext` and `fptrunc`. */
export function selectFloatResize(code: Code, node: DagNode): void {
  code.sseUnary(node.kind === "fpext" ? "cvtss2sd" : "cvtsd2ss", sourceOf(code, node.operand0), code.define(node));
}

function convertSigned(code: Code, type: Type, width: number, source: Source, target: Register): Register {
  const stem = type.bits === 64 ? "cvtsi2sd" : "cvtsi2ss";
  if (typeof source === "number") code.emit(stem, "xr", width, [target, source]);
  else code.emit(stem, "xm", width, [target], source);
  return target;
}

const TWO_TO_THE_52 = 0x4330000000000000n;

/** Selects `sitofp`, and `uitofp` of an `i32`. */
export function selectIntegerToFloat(code: Code, node: DagNode): void {
  const { type } = node;
  const value = node.operand0;
  const target = code.define(node);
  if (node.kind === "sitofp" || node.hasFlags(Flag.NonNegative)) {
    convertSigned(code, type, value.type.bits, sourceOf(code, value), target);
  } else if (code.wordBits === 64) {
    convertSigned(code, type, 64, zeroExtend(code, 32, sourceOf(code, value), code.fresh(64)), target);
  } else {
    // As the low bits of 2^52, the integer counts in ones.
    const biased = code.sse("orps", code.toVector(32, code.use(value)), pooledSplat(code, 64, TWO_TO_THE_52));
    const exact = code.sse(
      "subsd",
      biased,
      pooledSplat(code, 64, TWO_TO_THE_52),
      type.bits === 64 ? target : undefined,
    );
    if (type.bits === 32) code.sseUnary("cvtsd2ss", exact, target);
  }
}

/** Converts by `stem`, which is `cvttsd2si` or one of its kin. */
export function convertToInteger(
  code: Code,
  stem: string,
  width: number,
  source: Source,
  target = code.fresh(width),
): Register {
  if (typeof source === "number") code.emit(stem, "rx", width, [target, source]);
  else code.emit(stem, "rm", width, [target], source);
  return target;
}

/** The bits of the `float` or `double` 2^`exponent`. */
export function powerOfTwoBits(type: Type, exponent: number): bigint {
  return type.bits === 64 ? BigInt(1023 + exponent) << 52n : BigInt(127 + exponent) << 23n;
}

/** Selects `fptosi` and `fptoui`. */
export function selectFloatToInteger(code: Code, node: DagNode): void {
  const value = node.operand0;
  const width = node.type.bits;
  const suffix = scalarSuffix(value.type);
  const stem = `cvtt${suffix}2si`;
  if (node.kind === "fptosi" || width < code.wordBits) {
    convertToInteger(code, stem, node.kind === "fptosi" ? width : 64, sourceOf(code, value), code.define(node));
    return;
  }
  // A value that is too large as signed converts to the sign bit alone, which then lets in the rest.
  const half = code.pooled(constants.floatFromBits(value.type, powerOfTwoBits(value.type, width - 1)));
  const small = convertToInteger(code, stem, width, code.use(value));
  const rest = convertToInteger(code, stem, width, code.sse(`sub${suffix}`, code.use(value), half));
  const isLarge = code.withImmediate("sar", width, small, width - 1);
  code.binary("or", width, code.binary("and", width, rest, isLarge), small, code.define(node));
}
