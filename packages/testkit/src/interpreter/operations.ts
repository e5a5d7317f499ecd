// The meaning of arithmetic, comparisons and casts, with the poison that their flags bring.
import {
  type BinaryOpcode,
  type CastOpcode,
  compareFloats,
  compareIntegers,
  convertFloat,
  type DataLayout,
  elementCount,
  evaluateFloat,
  evaluateInteger,
  Flag,
  type FloatPredicate,
  type FloatType,
  floatFromInteger,
  floatToInteger,
  type IntBinaryOpcode,
  type IntPredicate,
  isInexact,
  type Type,
  wrapsSigned,
  wrapsUnsigned,
} from "@ordo/core";
import { type Datum, lanewise, type Scalar, UndefinedBehaviour } from "./datum.ts";
import { packLanes, unpackLanes } from "./memory.ts";

/** The format of a float, or of the lanes of a vector of floats. */
export const formatOf = (type: Type): FloatType["format"] => (type.scalar as FloatType).format;

function breaksFlags(kind: IntBinaryOpcode, flags: number, bits: number, a: bigint, b: bigint): boolean {
  if (kind === "or") return (flags & Flag.Disjoint) !== 0 && (a & b) !== 0n;
  if (kind === "add" || kind === "sub" || kind === "mul" || kind === "shl") {
    if (flags & Flag.NoUnsignedWrap && wrapsUnsigned(kind, bits, a, b)) return true;
    return (flags & Flag.NoSignedWrap) !== 0 && wrapsSigned(kind, bits, a, b);
  }
  return (flags & Flag.Exact) !== 0 && isInexact(kind as "udiv", bits, a, b);
}

/** The result of two-operand arithmetic. */
export function binary(kind: BinaryOpcode, flags: number, type: Type, lhs: Datum, rhs: Datum): Datum {
  if (type.scalar.kind === "float")
    return lanewise([lhs, rhs], (a, b) => evaluateFloat(kind as "fadd", formatOf(type), a, b));
  if (/div|rem/.test(kind) && [rhs].flat().some((lane) => lane === "poison" || lane === 0n)) {
    throw new UndefinedBehaviour(`${kind} by zero or poison`);
  }
  const { bits } = type.scalar;
  return lanewise([lhs, rhs], (a, b) => {
    const result = evaluateInteger(kind as IntBinaryOpcode, bits, a, b);
    if (result === "fault") throw new UndefinedBehaviour(`${kind} overflows`);
    return result === "poison" || breaksFlags(kind as IntBinaryOpcode, flags, bits, a, b) ? "poison" : result;
  });
}

/** The result of `icmp` on lanes of `bits` bits. */
export function intCompare(predicate: IntPredicate, flags: number, bits: number, lhs: Datum, rhs: Datum): Datum {
  return lanewise([lhs, rhs], (a, b) =>
    flags & Flag.SameSign && (a ^ b) >> BigInt(bits - 1) ? "poison" : BigInt(compareIntegers(predicate, bits, a, b)),
  );
}

/** The result of `fcmp`. */
export function floatCompare(predicate: FloatPredicate, type: Type, lhs: Datum, rhs: Datum): Datum {
  return lanewise([lhs, rhs], (a, b) => BigInt(compareFloats(predicate, formatOf(type), a, b)));
}

function bitcast(source: Datum, fromBits: number, to: Type, toBits: number): Datum {
  const lanes = [source].flat() as Scalar[];
  const packed = packLanes(
    lanes.map((lane) => (lane === "poison" ? 0n : lane)),
    fromBits,
  );
  const isPoisoned = (lane: number): boolean =>
    lanes.slice(Math.floor((lane * toBits) / fromBits), Math.ceil(((lane + 1) * toBits) / fromBits)).includes("poison");
  const result = unpackLanes(packed, elementCount(to) || 1, toBits).map((lane, index) =>
    isPoisoned(index) ? "poison" : lane,
  );
  return to.kind === "vector" ? result : result[0];
}

/** The result of a cast. */
export function cast(kind: CastOpcode, flags: number, from: Type, to: Type, source: Datum, layout: DataLayout): Datum {
  const [fromBits, toBits] = [layout.bitsOf(from.scalar), layout.bitsOf(to.scalar)];
  if (kind === "bitcast") return bitcast(source, fromBits, to, toBits);
  return lanewise([source], (value) => {
    const signed = BigInt.asIntN(fromBits, value);
    if (flags & Flag.NonNegative && signed < 0n) return "poison";
    switch (kind) {
      case "sext":
        return BigInt.asUintN(toBits, signed);
      case "fptrunc":
      case "fpext":
        return convertFloat(formatOf(from), formatOf(to), value);
      case "fptoui":
      case "fptosi":
        return floatToInteger(formatOf(from), value, toBits, kind === "fptosi");
      case "uitofp":
      case "sitofp":
        return floatFromInteger(formatOf(to), kind === "sitofp" ? signed : value);
      default: {
        const result = BigInt.asUintN(toBits, value);
        if (flags & Flag.NoUnsignedWrap && result !== value) return "poison";
        return flags & Flag.NoSignedWrap && BigInt.asIntN(toBits, value) !== signed ? "poison" : result;
      }
    }
  });
}

/** The result of `select`, in which only the chosen arm counts. */
export function select(condition: Datum, ifTrue: Datum, ifFalse: Datum): Datum {
  if (typeof condition === "bigint") return condition === 0n ? ifFalse : ifTrue;
  if (typeof ifTrue !== "object") return "poison";
  return ifTrue.map((lane, i) =>
    select(typeof condition === "object" ? condition[i] : condition, lane, (ifFalse as Datum[])[i]),
  );
}

/** The result of `freeze`, which here picks zero. */
export function freeze(datum: Datum): Datum {
  return typeof datum === "object" ? datum.map(freeze) : datum === "poison" ? 0n : datum;
}

/** An aggregate with the member at `indices` replaced. */
export function withMember(aggregate: Datum, indices: readonly number[], member: Datum): Datum {
  if (indices.length === 0) return member;
  const elements = aggregate as Datum[];
  return elements.with(indices[0], withMember(elements[indices[0]], indices.slice(1), member));
}
