// The pure computations that take more than one node: addresses, conversions of pointers, and `freeze`.
import {
  type CastOpcode,
  constants,
  type DagNode,
  decomposeGep,
  type ExpressionConstant,
  Flag,
  type GepInstruction,
  type Type,
} from "@ordo/core";
import type { LoweringContext } from "./context.ts";
import type { Values } from "./values.ts";

/** A `getelementptr` as `(base + scaled indices) + offset`, the shape that addressing modes have. */
export function buildAddress(values: Values, gep: GepInstruction | ExpressionConstant): DagNode {
  const { context } = values;
  const { dag } = context;
  const type = context.nodeType(gep.type);
  const { base, offset, terms } = decomposeGep(gep, context.layout);
  let address = broadcast(context, values.get(base), type);
  for (let i = 0; i < terms.length; i++) {
    const { index, scale } = terms[i];
    const node = values.get(index);
    const wide = broadcast(context, dag.resize(node, node.type.kind === "vector" ? type : type.scalar, "sext"), type);
    const isPowerOfTwo = scale < 2 ** 31 && (scale & (scale - 1)) === 0;
    const scaled = isPowerOfTwo ? dag.binary("shl", wide, 31 - Math.clz32(scale)) : dag.binary("mul", wide, scale);
    address = dag.binary("add", address, scaled);
  }
  return dag.offset(address, offset);
}

function broadcast(context: LoweringContext, node: DagNode, type: Type): DagNode {
  if (type.kind !== "vector" || node.type.kind === "vector") return node;
  return context.dag.buildVector(type, new Array(type.length).fill(node));
}

/** A conversion to a type of the IR. */
export function buildCast(
  context: LoweringContext,
  kind: CastOpcode,
  source: DagNode,
  to: Type,
  flags: number,
): DagNode {
  const type = context.nodeType(to);
  if (kind === "ptrtoint" || kind === "ptrtoaddr" || kind === "inttoptr" || kind === "addrspacecast") {
    return context.dag.resize(source, type, "zext");
  }
  return context.dag.cast(kind, source, type, flags);
}

/**
 * The DAG has no `freeze`. A register holds some value, so poison can only come from the promises of nodes in this
 * block: freezing a node withdraws those of everything that it is computed from. `frozen` keeps that linear.
 */
export function freeze(context: LoweringContext, node: DagNode, frozen: Set<DagNode>): DagNode {
  if (node.kind === "undef") return context.dag.constant(constants.zero(node.type));
  const pending = [node];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (next.isChained || frozen.has(next)) continue;
    frozen.add(next);
    next.flags &= ~Flag.PoisonGenerating;
    for (let i = 0; i < next.operandCount; i++) pending.push(next.operand(i));
  }
  return node;
}
