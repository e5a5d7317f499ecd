// Values as legal registers. Calls, returns and whatever crosses a block see only legal types, so the legalizer never
// has to change how many operands a node has. The order of the registers is that of `LegalityTable.registerTypes`.
import { type DagNode, Flag, type Type, types } from "@ordo/core";
import type { LoweringContext } from "./context.ts";

/** Appends the registers' worth of `node` to `parts`. */
export function splitIntoRegisters(context: LoweringContext, node: DagNode, parts: DagNode[]): void {
  const { dag, table } = context;
  if (table.isLegalType(node.type)) {
    parts.push(node);
    return;
  }
  const { form, piece, count } = table.shapeOf(node.type);
  if (form === "soft") splitIntoRegisters(context, dag.cast("bitcast", node, piece), parts);
  else if (form === "mask") splitIntoRegisters(context, dag.cast("sext", node, piece), parts);
  else if (form === "limbs" && count === 1) parts.push(dag.cast("anyext", node, piece));
  else if (form === "lanes") {
    for (let i = 0; i < count; i++) splitIntoRegisters(context, dag.extractElement(node, i), parts);
  } else {
    for (let i = 0; i < count; i++) {
      parts.push(node.kind === "parts" ? node.operand(i) : dag.node("part", piece, node, null, null, 0, null, i));
    }
  }
}

/** The value of `type` whose registers start at `parts[start]`. */
export function joinRegisters(context: LoweringContext, type: Type, parts: readonly DagNode[], start: number): DagNode {
  const { dag, table } = context;
  if (table.isLegalType(type)) return parts[start];
  const { form, piece, count } = table.shapeOf(type);
  if (form === "soft") return dag.cast("bitcast", joinRegisters(context, piece, parts, start), type);
  if (form === "mask") return dag.cast("trunc", joinRegisters(context, piece, parts, start), type, Flag.NoSignedWrap);
  if (form === "limbs" && count === 1) return dag.cast("trunc", parts[start], type);
  if (form !== "lanes") return dag.nodeOf("parts", type, parts.slice(start, start + count));
  const stride = table.registerTypes(piece).length;
  const lanes = Array.from({ length: count }, (_, i) => joinRegisters(context, piece, parts, start + i * stride));
  return dag.buildVector(type, lanes);
}

/** The legal types of the registers that hold a value of any type of the IR. */
export function registerTypesOf(context: LoweringContext, type: Type): readonly Type[] {
  if (type.kind !== "struct" && type.kind !== "array") {
    return type === types.token ? [] : context.table.registerTypes(context.nodeType(type));
  }
  return context.leavesOf(type).flatMap((leaf) => context.table.registerTypes(context.nodeType(leaf.type)));
}

/** The leaves of a value of any type of the IR, from all its registers. */
export function joinLeaves(context: LoweringContext, type: Type, parts: readonly DagNode[]): DagNode[] {
  let start = 0;
  return context.leavesOf(type).map((leaf) => {
    const nodeType = context.nodeType(leaf.type);
    const node = joinRegisters(context, nodeType, parts, start);
    start += context.table.registerTypes(nodeType).length;
    return node;
  });
}
