// Floating-point operations that the machine lacks. The 16-bit formats compute in `float`, which has enough bits for
// rounding twice to do no harm. Signs are bits. The rest calls libgcc or the C library.
import {
  type Dag,
  type DagNode,
  Flag,
  type FloatPredicate,
  type IntPredicate,
  signBit,
  type Type,
  types,
  unsupported,
} from "@ordo/core";
import { callRuntime } from "../build/abi.ts";
import type { LoweringContext } from "../build/context.ts";
import { bitsOfFloat } from "../build/float-intrinsics.ts";
import { convertFromInteger, convertToInteger } from "./conversions.ts";
import { conversionHelperName, mathFunctionName, modeOf } from "./libcalls.ts";
import { wrap } from "./pieces.ts";

/** Lowers the nodes that only make or choose a float that no register holds. */
export function softenFloat(context: LoweringContext, node: DagNode): DagNode | undefined {
  const { dag, table } = context;
  const { kind, type } = node;
  if (table.isLegalType(type)) return undefined;
  if (kind === "undef") return wrap(context, type, [dag.undef(types.int(type.bits))]);
  return kind === "float" ? wrap(context, type, [bitsOfFloat(dag, node)]) : undefined;
}

/** The expansions that suit scalars and vectors alike. */
export function expandLanewiseFloat(dag: Dag, node: DagNode): DagNode | undefined {
  const [a, b] = node.operands;
  const sign = signBit(node.type.scalar.bits || 1);
  const asFloat = (bits: DagNode): DagNode => dag.cast("bitcast", bits, node.type);
  switch (node.kind) {
    case "fneg":
      return asFloat(dag.binary("xor", bitsOfFloat(dag, a), sign));
    case "fabs":
      return asFloat(dag.binary("and", bitsOfFloat(dag, a), sign - 1n));
    case "copysign":
      return asFloat(
        dag.binary(
          "or",
          dag.binary("and", bitsOfFloat(dag, a), sign - 1n),
          dag.binary("and", bitsOfFloat(dag, b), sign),
        ),
      );
    case "minnum":
    case "maxnum": {
      const chosen = dag.select(dag.fcmp(node.kind === "minnum" ? "olt" : "ogt", a, b), a, b);
      return node.hasFlags(Flag.NoNaNs) ? chosen : dag.select(dag.fcmp("uno", b, b), a, chosen);
    }
    default:
      return undefined;
  }
}

/** Expands a scalar operation that takes or gives a float. */
export function expandFloatOperation(context: LoweringContext, node: DagNode): DagNode | undefined {
  const { dag } = context;
  const { kind, type } = node;
  const [a, b, c] = node.operands;
  switch (kind) {
    case "select":
      return dag.cast("bitcast", dag.select(a, bitsOfFloat(dag, b), bitsOfFloat(dag, c)), type);
    case "sitofp":
    case "uitofp":
      return convertFromInteger(context, kind === "sitofp" || node.hasFlags(Flag.NonNegative), a, type, kind);
    case "fptosi":
    case "fptoui":
      return convertToInteger(context, kind, a, type);
    case "fpext":
    case "fptrunc":
      return convertFormat(context, kind, a, type);
    case "fadd":
    case "fsub":
    case "fmul":
    case "fdiv":
    case "sqrt":
    case "math":
    case "fcmp":
      return a.type.bits === 16 ? computeInWiderFormat(dag, node) : callHelper(context, node);
    default:
      return expandLanewiseFloat(dag, node);
  }
}

function computeInWiderFormat(dag: Dag, node: DagNode): DagNode {
  const narrow = node.operand0.type;
  // A fused product has twice the bits.
  const wide = node.kind === "math" && node.name === "fma" ? types.double : types.float;
  const operands = node.operands.map((operand) =>
    operand.type === narrow ? dag.cast("fpext", operand, wide) : operand,
  );
  return dag.cast("fptrunc", dag.copy(node, operands, node.type === narrow ? wide : node.type), node.type);
}

function convertFormat(context: LoweringContext, kind: "fpext" | "fptrunc", value: DagNode, type: Type): DagNode {
  const { dag } = context;
  if (value.type.bits === 16 && type !== types.float)
    return dag.node("fpext", type, dag.cast("fpext", value, types.float));
  if (value.type === types.bfloat) {
    return dag.cast("bitcast", dag.binary("shl", dag.cast("anyext", bitsOfFloat(dag, value), types.i32), 16), type);
  }
  return callRuntime(context, conversionHelperName(kind, value.type, type), type, [value]).value;
}

/** For each predicate, the helper to call and how its result then compares with zero. */
const COMPARISONS: Partial<Record<FloatPredicate, readonly [string, IntPredicate]>> = {
  oeq: ["eq", "eq"],
  une: ["ne", "ne"],
  olt: ["lt", "slt"],
  uge: ["lt", "sge"],
  ole: ["le", "sle"],
  ugt: ["le", "sgt"],
  ogt: ["gt", "sgt"],
  ule: ["gt", "sle"],
  oge: ["ge", "sge"],
  ult: ["ge", "slt"],
  uno: ["unord", "ne"],
  ord: ["unord", "eq"],
};

function callHelper(context: LoweringContext, node: DagNode): DagNode {
  const { dag } = context;
  const { kind, type, operands } = node;
  const [a, b] = operands;
  if (kind === "math" || kind === "sqrt") {
    // The library's `long double` is another type there.
    if (a.type === types.x86_fp80 && !context.table.isLegalType(a.type))
      throw unsupported("a mathematical function of x86_fp80 on a machine without that type", dag.function);
    return callRuntime(context, mathFunctionName(kind === "math" ? node.name : kind, a.type), type, operands).value;
  }
  if (kind !== "fcmp") return callRuntime(context, `__${kind.slice(1)}${modeOf(type)}3`, type, operands).value;
  const comparison = COMPARISONS[node.floatPredicate];
  if (comparison === undefined) {
    const isEqualOrUnordered = dag.binary("or", dag.fcmp("oeq", a, b), dag.fcmp("uno", a, b));
    return node.floatPredicate === "ueq" ? isEqualOrUnordered : dag.not(isEqualOrUnordered);
  }
  return dag.icmp(
    comparison[1],
    callRuntime(context, `__${comparison[0]}${modeOf(a.type)}2`, types.i32, operands).value,
    0,
  );
}
