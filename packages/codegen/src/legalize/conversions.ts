// Conversions between integers and floats that the machine lacks. A signed conversion that it has is used if one
// serves. Formats that it cannot compute in call libgcc. What remains is done on the bits, at any width.
import {
  allOnes,
  type Dag,
  type DagKind,
  type DagNode,
  Flag,
  type FloatType,
  floatInfinity,
  floatLayouts,
  signBit,
  type Type,
  types,
} from "@ordo/core";
import { callRuntime } from "../build/abi.ts";
import type { LoweringContext } from "../build/context.ts";
import { bitsOfFloat, floatOfInteger } from "../build/float-intrinsics.ts";
import { conversionHelperName } from "./libcalls.ts";

const STANDARD_INTEGERS = [types.i8, types.i16, types.i32, types.i64, types.i128];

interface Format {
  /** The bits of the significand, with the leading one. */
  readonly precision: number;
  /** The bits below the exponent. */
  readonly stored: number;
  readonly bias: number;
}

/** How a type of float lays out its bits. */
export function formatOf(type: Type): Format {
  const { format } = type as FloatType;
  const { exponentBits } = floatLayouts[format];
  const stored = type.bits - 1 - exponentBits;
  return { precision: format === "x86_fp80" ? stored : stored + 1, stored, bias: 2 ** (exponentBits - 1) - 1 };
}

/** The integer that libgcc converts in place of `integer`, if the machine cannot compute in `float`. */
function helperInteger({ table }: LoweringContext, integer: Type, float: Type): Type | undefined {
  if (table.has("fadd", float) || float.bits === 16) return undefined;
  return STANDARD_INTEGERS.find(({ bits }) => bits >= Math.max(32, integer.bits) && bits <= 2 * table.word.bits);
}

/** `sitofp` or `uitofp`. */
export function convertFromInteger(
  context: LoweringContext,
  isSigned: boolean,
  value: DagNode,
  type: Type,
  kind: DagKind,
): DagNode {
  const { dag, table } = context;
  const { bits } = value.type;
  const extension = isSigned ? "sext" : "zext";
  // Every integer that `float` rounds is infinite in `half`.
  if (type === types.half) return dag.cast("fptrunc", dag.cast(kind, value, types.float), type);
  const able = STANDARD_INTEGERS.filter((integer) => table.has("sitofp", type, integer));
  const wider = able.find(
    (integer) => integer.bits > bits || (integer === value.type && isSigned && kind !== "sitofp"),
  );
  const { precision } = formatOf(type);
  const biases = !isSigned && table.has("sitofp", type, value.type) && precision >= bits;
  if (wider !== undefined && (table.isLegalType(wider) || !biases))
    return dag.cast("sitofp", dag.cast(extension, value, wider), type);
  if (biases) {
    const lowered = dag.cast("sitofp", dag.binary("xor", value, signBit(bits)), type);
    return dag.binary("fadd", lowered, floatOfInteger(dag, type, signBit(bits)));
  }
  if (!isSigned && table.has("sitofp", type, value.type) && precision + 3 <= bits) {
    // Halving keeps the lowest bit, which is then too low to do more than break a tie.
    const isLarge = dag.icmp("slt", value, 0);
    const half = dag.binary("or", dag.binary("lshr", value, 1), dag.binary("and", value, 1));
    const converted = dag.cast("sitofp", dag.select(isLarge, half, value), type);
    return dag.select(isLarge, dag.binary("fadd", converted, converted), converted);
  }
  const integer = helperInteger(context, value.type, type);
  if (integer === undefined) return assembleFloat(dag, isSigned, value, type);
  const name = conversionHelperName(isSigned ? "sitofp" : "uitofp", integer, type);
  return callRuntime(context, name, type, [dag.cast(extension, value, integer)]).value;
}

/** `fptosi` or `fptoui`. */
export function convertToInteger(
  context: LoweringContext,
  kind: "fptosi" | "fptoui",
  value: DagNode,
  type: Type,
): DagNode {
  const { dag, table } = context;
  if (value.type.bits === 16) return dag.cast(kind, dag.cast("fpext", value, types.float), type);
  const wider = STANDARD_INTEGERS.find(
    (integer) => integer.bits > type.bits && table.has("fptosi", integer, value.type),
  );
  const splits = kind === "fptoui" && table.has("fptosi", type, value.type);
  if (wider !== undefined && (table.isLegalType(wider) || !splits))
    return dag.cast("trunc", dag.cast("fptosi", value, wider), type);
  if (splits) {
    const limit = floatOfInteger(dag, value.type, signBit(type.bits));
    const isLarge = dag.fcmp("oge", value, limit);
    const converted = dag.cast("fptosi", dag.select(isLarge, dag.binary("fsub", value, limit), value), type);
    return dag.binary("xor", converted, dag.binary("shl", dag.cast("zext", isLarge, type), type.bits - 1));
  }
  const integer = helperInteger(context, type, value.type);
  if (integer === undefined) return truncateByBits(dag, kind === "fptosi", value, type);
  return dag.cast(
    "trunc",
    callRuntime(context, conversionHelperName(kind, value.type, integer), integer, [value]).value,
    type,
  );
}

/** Normalizes the magnitude, rounds it to nearest even, and packs it. */
function assembleFloat(dag: Dag, isSigned: boolean, value: DagNode, type: Type): DagNode {
  const { precision, stored, bias } = formatOf(type);
  const packed = types.int(type.bits);
  const width = Math.ceil(Math.max(value.type.bits, precision + 2) / 32) * 32;
  const magnitude = dag.cast("zext", isSigned ? dag.unary("abs", value) : value, types.int(width));
  const zeros = dag.unary("ctlz", dag.binary("or", magnitude, 1), Flag.NonNegative);
  const normal = dag.binary("shl", magnitude, zeros);
  const kept = dag.resize(dag.binary("lshr", normal, width - precision), packed, "zext");
  const isOdd = dag.resize(dag.binary("and", kept, 1), normal.type, "zext");
  const roundsUp = dag.icmp("ugt", dag.binary("or", dag.binary("shl", normal, precision), isOdd), signBit(width));
  const exponent = dag.binary("sub", width - 1 + bias, dag.resize(zeros, types.i32, "zext"));
  // With the leading one left implicit, a carry out of the fraction steps the exponent by itself.
  const fraction = dag.binary("and", kept, allOnes(precision - 1));
  const unrounded = dag.binary("or", dag.binary("shl", dag.resize(exponent, packed, "zext"), precision - 1), fraction);
  let bits = dag.binary("add", unrounded, dag.cast("zext", roundsUp, packed));
  if (stored === precision) {
    const high = dag.binary("shl", dag.binary("lshr", bits, precision - 1), stored);
    bits = dag.binary("or", dag.binary("or", high, signBit(stored)), dag.binary("and", bits, allOnes(stored - 1)));
  }
  if (width > bias + 1)
    bits = dag.select(dag.icmp("ugt", exponent, 2 * bias), floatInfinity((type as FloatType).format), bits);
  if (isSigned)
    bits = dag.binary(
      "or",
      bits,
      dag.binary("shl", dag.cast("zext", dag.icmp("slt", value, 0), packed), type.bits - 1),
    );
  return dag.cast("bitcast", dag.select(dag.icmp("eq", value, 0), 0, bits), type);
}

/** Puts the significand at the top of the integer, and shifts it down by what the exponent lacks. */
function truncateByBits(dag: Dag, isSigned: boolean, value: DagNode, type: Type): DagNode {
  const { precision, stored, bias } = formatOf(value.type);
  const bits = bitsOfFloat(dag, value);
  const wide = types.int(Math.ceil(Math.max(type.bits, precision) / 32) * 32);
  const biased = dag.binary("and", dag.resize(dag.binary("lshr", bits, stored), types.i32, "zext"), 2 * bias + 1);
  const top = dag.binary(
    "or",
    dag.binary("shl", dag.resize(bits, wide, "zext"), wide.bits - precision),
    signBit(wide.bits),
  );
  const distance = dag.resize(dag.binary("sub", wide.bits - 1 + bias, biased), wide, "zext");
  const magnitude = dag.cast(
    "trunc",
    dag.select(dag.icmp("ult", biased, bias), 0, dag.binary("lshr", top, distance)),
    type,
  );
  return isSigned ? dag.select(dag.icmp("slt", bits, 0), dag.binary("sub", 0, magnitude), magnitude) : magnitude;
}
