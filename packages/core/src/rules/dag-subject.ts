/** The DAG as rules see it: the second result of an `addcarry` or `subborrow` is an operation on the same operands. */
import type { Dag, DagKind, DagNode } from "../dag/index.ts";
import { DAG_KINDS } from "../dag/kinds.ts";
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

/** By the index of a kind. */
const TAG_OF_KIND = Object.keys(DAG_KINDS).map((kind) => TAGS.get(kind.replace(".", "")) ?? Tag.Other);

export class DagSubject implements Subject<DagNode> {
  private readonly dag: Dag;

  constructor(dag: Dag) {
    this.dag = dag;
  }

  tag(node: DagNode): number {
    switch (node.kind) {
      case "int":
        return tagOfInteger(node.small);
      case "icmp":
        return TAGS.get(node.predicate)!;
      case "aggregate": {
        const lane = this.integer(node);
        return lane === undefined ? Tag.Other : tagOfInteger(lane.small);
      }
      case "result": {
        const { kind } = node.operand0;
        return kind === "addcarry" ? TAGS.get("carry")! : kind === "subborrow" ? TAGS.get("borrow")! : Tag.Other;
      }
      default:
        return TAG_OF_KIND[node.kindIndex];
    }
  }

  operand(node: DagNode, index: number): DagNode {
    return (node.kind === "result" ? node.operand0 : node).operand(index);
  }

  flags(node: DagNode): number {
    return node.flags;
  }

  predicate(node: DagNode): IntPredicate {
    return node.predicate;
  }

  integer(node: DagNode): IntConstant | undefined {
    const lane = node.kind === "aggregate" ? splatOf(node.constant) : node.kind === "int" ? node.constant : undefined;
    return lane?.kind === "int" ? lane : undefined;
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
