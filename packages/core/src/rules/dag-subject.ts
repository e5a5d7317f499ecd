/** The DAG as rules see it: the second result of an `addcarry` or `subborrow` is an operation on the same operands. */
import type { Dag, DagKind, DagNode } from "../dag/index.ts";
import { type IntConstant, splatOf } from "../ir/constant.ts";
import type { IntPredicate } from "../ir/opcodes.ts";
import type { Type } from "../ir/type.ts";
import type { Subject } from "./matcher.ts";
import { TAGS, Tag, tagOfInteger } from "./tags.ts";

const KIND_OF_OPERATION = new Map<string, DagKind>([
  ["carry", "addcarry"],
  ["borrow", "subborrow"],
  ["uaddsat", "uadd.sat"],
  ["usubsat", "usub.sat"],
  ["saddsat", "sadd.sat"],
  ["ssubsat", "ssub.sat"],
]);

const kindOf = (operation: string): DagKind => KIND_OF_OPERATION.get(operation) ?? (operation as DagKind);

/** The tags of the kinds that have been seen to have only one, and otherwise -1. */
const TAG_OF_KIND = new Int8Array(256).fill(-1);

export class DagSubject implements Subject<DagNode> {
  dag: Dag = null!;

  tag(node: DagNode): number {
    const tag = TAG_OF_KIND[node.kindIndex];
    if (tag >= 0) return tag;
    const { kind } = node;
    if (kind === "int") return tagOfInteger(node.small);
    if (kind === "icmp") return TAGS.get(node.predicate)!;
    const operation = this.operation(node);
    if (operation === "int") return tagOfInteger(this.integer(node).small);
    const found = TAGS.get(operation) ?? Tag.Other;
    if (kind !== "result" && kind !== "aggregate") TAG_OF_KIND[node.kindIndex] = found;
    return found;
  }

  operation(node: DagNode): string {
    switch (node.kind) {
      case "result": {
        const { kind } = node.operand(0);
        return kind === "addcarry" ? "carry" : kind === "subborrow" ? "borrow" : "result";
      }
      case "aggregate":
        return splatOf(node.constant)?.kind === "int" ? "int" : "aggregate";
      case "uadd.sat":
        return "uaddsat";
      case "usub.sat":
        return "usubsat";
      case "sadd.sat":
        return "saddsat";
      case "ssub.sat":
        return "ssubsat";
      default:
        return node.kind;
    }
  }

  operand(node: DagNode, index: number): DagNode | undefined {
    const owner = node.kind === "result" ? node.operand(0) : node;
    return index < owner.operandCount ? owner.operand(index) : undefined;
  }

  flags(node: DagNode): number {
    return node.flags;
  }

  predicate(node: DagNode): IntPredicate {
    return node.predicate;
  }

  integer({ constant }: DagNode): IntConstant {
    return (constant.kind === "aggregate" ? constant.elements[0] : constant) as IntConstant;
  }

  canBuild(operation: string, type: Type, operandType: Type): boolean {
    if (operation === "freeze") return false;
    const kind = kindOf(operation);
    const hasCarry = kind === "addcarry" || kind === "subborrow";
    const { legality, isLegalized } = this.dag;
    if (!isLegalized) return !hasCarry || type.kind === "int";
    if (kind === "icmp" || kind === "select" || hasCarry) {
      return type.kind !== "vector" && legality.isLegal(kind, kind === "select" ? type : operandType);
    }
    return legality.isLegal(kind, type, type === operandType ? undefined : operandType);
  }

  constant(type: Type, value: bigint): DagNode {
    return this.dag.int(type, value);
  }

  build(
    operation: string,
    type: Type,
    operands: DagNode[],
    flags: number,
    predicate: IntPredicate | undefined,
  ): DagNode {
    const { dag } = this;
    const { 0: a, 1: b, 2: c } = operands;
    const kind = kindOf(operation);
    if (predicate !== undefined) return dag.icmp(predicate, a, b, flags);
    if (kind === "select") return dag.select(a, b, c);
    if (kind === "addcarry" || kind === "subborrow") {
      return operation === kind ? dag.withCarry(kind, a, b, c) : dag.carryOf(dag.withCarry(kind, a, b, c));
    }
    if (operands.length === 2) return dag.binary(kind, a, b, flags);
    return type === a.type ? dag.nodeOf(kind, type, operands, flags) : dag.cast(kind, a, type, flags);
  }
}
