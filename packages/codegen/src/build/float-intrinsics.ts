// The floating-point intrinsics that no machine has an instruction for, written out in simpler nodes.
import {
  constants,
  type Dag,
  type DagNode,
  Flag,
  type FloatType,
  floatFromInteger,
  floatInfinity,
  floatNaN,
  type Type,
  types,
} from "@ordo/core";

/** The float with these bits, in every lane if `type` is a vector. */
const floatConstant = (dag: Dag, type: Type, bits: bigint): DagNode =>
  dag.constant(constants.splat(type, constants.floatFromBits(type.scalar, bits)));

/** The float that is nearest to an integer, in every lane if `type` is a vector. */
export const floatOfInteger = (dag: Dag, type: Type, value: bigint): DagNode =>
  floatConstant(dag, type, floatFromInteger((type.scalar as FloatType).format, value));

/** The bits of floats, as integers. */
export const bitsOfFloat = (dag: Dag, node: DagNode): DagNode =>
  dag.cast("bitcast", node, types.withScalar(node.type, types.int(node.type.scalar.bits)));

/** `minimum` and `maximum`, or if not `keepsNaN` their `num` forms. All put -0 below +0. */
export function buildExtremum(
  dag: Dag,
  isMaximum: boolean,
  keepsNaN: boolean,
  a: DagNode,
  b: DagNode,
  flags: number,
): DagNode {
  let result = dag.binary(isMaximum ? "maxnum" : "minnum", a, b, flags);
  if ((flags & Flag.NoSignedZeros) === 0) {
    const merged = dag.binary(isMaximum ? "and" : "or", bitsOfFloat(dag, a), bitsOfFloat(dag, b));
    result = dag.select(dag.fcmp("oeq", a, b), dag.cast("bitcast", merged, a.type), result);
  }
  if (!keepsNaN || (flags & Flag.NoNaNs) !== 0) return result;
  const nan = floatConstant(dag, a.type, floatNaN((a.type.scalar as FloatType).format));
  return dag.select(dag.fcmp("uno", a, b), nan, result);
}

/** `fptosi.sat` and `fptoui.sat`. The bounds are powers of two, which a float holds exactly or as an infinity. */
export function buildSaturatingConversion(dag: Dag, isSigned: boolean, value: DagNode, type: Type): DagNode {
  const limit = 1n << BigInt(type.scalar.bits - (isSigned ? 1 : 0));
  const least = isSigned ? -limit : 0n;
  const converted = dag.cast(isSigned ? "fptosi" : "fptoui", value, type);
  const capped = dag.select(dag.fcmp("oge", value, floatOfInteger(dag, value.type, limit)), limit - 1n, converted);
  const floored = dag.select(dag.fcmp("ule", value, floatOfInteger(dag, value.type, least)), least, capped);
  return isSigned ? dag.select(dag.fcmp("uno", value, value), 0, floored) : floored;
}

/** `is.fpclass`. The classes are consecutive ranges of the bits, and neighbours that are both wanted share a test. */
export function buildClassTest(dag: Dag, value: DagNode, classes: number): DagNode {
  const { format, bits: width } = value.type.scalar as FloatType;
  const sign = 1n << BigInt(width - 1);
  const infinity = floatInfinity(format);
  // The lowest bit of the exponent. `x86_fp80` has its integer bit below that, set in every normal number.
  const leastNormal = format === "x86_fp80" ? 3n << 63n : infinity & -infinity;
  const starts = [0n, 1n, leastNormal, infinity, infinity + 1n, floatNaN(format), sign];
  const wanted = (classBits: readonly number[]): boolean[] => classBits.map((bit) => (classes & (1 << bit)) !== 0);
  const positive = wanted([6, 7, 8, 9, 0, 1]);
  const negative = wanted([5, 4, 3, 2, 0, 1]);
  const bits = bitsOfFloat(dag, value);
  let result = dag.int(types.withScalar(value.type, types.i1), 0);
  const test = (subject: DagNode, base: bigint, chosen: readonly boolean[]): void => {
    for (let first = chosen.indexOf(true); first >= 0; ) {
      let end = first;
      while (chosen[end]) end++;
      const distance = dag.binary("sub", subject, base + starts[first]);
      result = dag.binary("or", result, dag.icmp("ult", distance, starts[end] - starts[first]));
      first = chosen.indexOf(true, end);
    }
  };
  test(
    dag.binary("and", bits, sign - 1n),
    0n,
    positive.map((isWanted, i) => isWanted && negative[i]),
  );
  test(
    bits,
    0n,
    positive.map((isWanted, i) => isWanted && !negative[i]),
  );
  test(
    bits,
    sign,
    negative.map((isWanted, i) => isWanted && !positive[i]),
  );
  return result;
}
