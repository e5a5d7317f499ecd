// Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery, 1994). For dividends below
// 2^n, m = ceil(2^p / d) gives floor(x * m / 2^p) = floor(x / d) whenever m * d - 2^p <= 2^(p - n).
import {
  bitLength,
  type Dag,
  type DagNode,
  exactLog2,
  Flag,
  inverseOfOdd,
  splatOf,
  type Type,
  trailingZeros,
  types,
} from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import { piecesOf } from "./pieces.ts";

/** The divisor as unsigned, if it is one constant. */
function constantOf(node: DagNode): bigint | undefined {
  const pieces = piecesOf(node);
  if (node.type.kind === "vector") {
    const lane =
      pieces[0].kind === "aggregate" && pieces.every((piece) => piece === pieces[0])
        ? splatOf(pieces[0].constant)
        : undefined;
    return lane?.kind === "int" && node.type.element !== types.i1 ? lane.value : undefined;
  }
  if (!pieces.every((piece) => piece.kind === "int")) return undefined;
  return BigInt.asUintN(
    node.type.bits,
    pieces.reduceRight((high, { type, value }) => (high << BigInt(type.bits)) | value, 0n),
  );
}

/** Lowers a division or remainder if its divisor is a constant. */
export function divideByConstant(context: LoweringContext, node: DagNode): DagNode | undefined {
  const { dag, table } = context;
  const { kind, type } = node;
  const dividend = node.operand0;
  const unsigned = constantOf(node.operand1);
  const width = type.scalar.bits;
  if (unsigned === undefined) return undefined;
  if (unsigned === 0n) return dag.int(type, 0);
  const isSigned = kind[0] === "s";
  const divisor = isSigned ? BigInt.asIntN(width, unsigned) : unsigned;
  const magnitude = divisor < 0n ? -divisor : divisor;
  const shift = exactLog2(magnitude);
  if (kind === "urem" && shift >= 0) return dag.binary("and", dividend, magnitude - 1n);
  if (shift < 0 && type.kind === "int") {
    if (table.description.dividesByConstants && table.isLegal(kind, type) && !node.hasFlags(Flag.Exact))
      return undefined;
    // Promotion comes first, and so does dropping limbs that are zero.
    const { piece, count } = table.shapeOf(type);
    const isNarrow =
      count > 1 && [dividend, node.operand1].every((x) => x.operands.every((limb, i) => i === 0 || limb.small === 0));
    if (width < count * piece.bits || isNarrow) return undefined;
  }
  const quotient = node.hasFlags(Flag.Exact)
    ? divideExactly(dag, dividend, magnitude, isSigned)
    : (isSigned ? divideSigned : divideUnsigned)(context, dividend, magnitude);
  if (kind.endsWith("div")) return divisor < 0n ? dag.binary("sub", 0, quotient) : quotient;
  return dag.binary(
    "sub",
    dividend,
    shift >= 0 ? dag.binary("shl", quotient, shift) : dag.binary("mul", quotient, magnitude),
  );
}

/** With no remainder, dividing by an odd number is multiplying by its inverse modulo 2^width. */
function divideExactly(dag: Dag, dividend: DagNode, divisor: bigint, isSigned: boolean): DagNode {
  const width = dividend.type.scalar.bits;
  const twos = trailingZeros(width, divisor);
  const inverse = inverseOfOdd(width, divisor >> BigInt(twos));
  return dag.binary("mul", dag.binary(isSigned ? "ashr" : "lshr", dividend, twos, Flag.Exact), inverse);
}

/** The multiplier, and the shift past `width`, that divide every number of `dividendBits`. */
function reciprocal(divisor: bigint, width: number, dividendBits: number): { multiplier: bigint; shift: number } {
  for (let shift = 0; ; shift++) {
    const power = 1n << BigInt(width + shift);
    const multiplier = (power + divisor - 1n) / divisor;
    if (multiplier * divisor - power <= power >> BigInt(dividendBits)) return { multiplier, shift };
  }
}

/** A register that holds the whole product of two such integers, if there is one. */
function doubleOf({ table }: LoweringContext, type: Type): Type | undefined {
  return type.kind === "int" && 2 * type.bits <= table.word.bits
    ? table.integerFor(Math.max(32, 2 * type.bits))
    : undefined;
}

function unsignedHighProduct(context: LoweringContext, value: DagNode, multiplier: bigint, shift: number): DagNode {
  const { dag } = context;
  const wide = doubleOf(context, value.type);
  if (wide === undefined) return dag.binary("lshr", dag.binary("umulhi", value, multiplier), shift);
  const product = dag.binary("mul", dag.cast("zext", value, wide), multiplier);
  return dag.cast("trunc", dag.binary("lshr", product, value.type.bits + shift), value.type);
}

function divideUnsigned(context: LoweringContext, dividend: DagNode, divisor: bigint): DagNode {
  const { dag } = context;
  const width = dividend.type.scalar.bits;
  if (exactLog2(divisor) >= 0) return dag.binary("lshr", dividend, exactLog2(divisor));
  if (bitLength(divisor) === width) return dag.cast("zext", dag.icmp("uge", dividend, divisor), dividend.type);
  const dividendBits = dividend.kind === "zext" ? dividend.operand0.type.scalar.bits : width;
  const { multiplier, shift } = reciprocal(divisor, width, dividendBits);
  if (bitLength(multiplier) <= width) return unsignedHighProduct(context, dividend, multiplier, shift);
  const twos = trailingZeros(width, divisor);
  if (twos > 0) {
    const odd = reciprocal(divisor >> BigInt(twos), width, width - twos);
    return unsignedHighProduct(context, dag.binary("lshr", dividend, twos), odd.multiplier, odd.shift);
  }
  // The multiplier has one bit too many, which adds the dividend once more. Halving first keeps that sum in range.
  const high = unsignedHighProduct(context, dividend, BigInt.asUintN(width, multiplier), 0);
  const average = dag.binary("add", dag.binary("lshr", dag.binary("sub", dividend, high), 1), high);
  return dag.binary("lshr", average, shift - 1);
}

function divideSigned(context: LoweringContext, dividend: DagNode, divisor: bigint): DagNode {
  const { dag } = context;
  const width = dividend.type.scalar.bits;
  const power = exactLog2(divisor);
  if (power === 0) return dividend;
  const sign = dag.binary("ashr", dividend, width - 1);
  if (power > 0) {
    const bias = dag.binary("lshr", power === 1 ? dividend : sign, width - power);
    return dag.binary("ashr", dag.binary("add", dividend, bias), power);
  }
  // The product rounds down, so a negative dividend needs one added.
  const { multiplier, shift } = reciprocal(divisor, width, width - 1);
  const wide = doubleOf(context, dividend.type);
  if (wide !== undefined) {
    const product = dag.binary("mul", dag.cast("sext", dividend, wide), multiplier);
    return dag.binary("sub", dag.cast("trunc", dag.binary("ashr", product, width + shift), dividend.type), sign);
  }
  const high = dag.binary("smulhi", dividend, multiplier);
  const corrected = bitLength(multiplier) === width ? dag.binary("add", high, dividend) : high;
  return dag.binary("sub", dag.binary("ashr", corrected, shift), sign);
}
