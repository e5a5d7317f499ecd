// Rewrites a DAG until the target can select every node. Nodes are taken operands first, and each is either legal or
// replaced by simpler ones, which are taken in their turn before any user. A value of an illegal type is replaced by
// a `parts` node over its pieces, so that its users find them there; when they too are replaced, it is gone.
import type { DagNode, Type } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import type { Lowered } from "../description/legality.ts";
import { isIrregularAccess, lowerAccess } from "./accesses.ts";
import { lowerBitcast } from "./bitcasts.ts";
import { divideByConstant } from "./constant-division.ts";
import { expandFloatOperation, softenFloat } from "./floats.ts";
import { joinsLowHalves } from "./halves.ts";
import { expandIntegerOperation } from "./integer-operations.ts";
import { lowerLimbs } from "./limbs.ts";
import { hasConditions, isPlain, keyTypeOf, sourceTypeOf } from "./table-keys.ts";
import { lowerVector } from "./vectors.ts";

/** Legalizes the DAGs of one function. */
export class Legalizer {
  private readonly context: LoweringContext;
  /** By node id, the number of the run that found it legal. */
  private legalIn: Int32Array = new Int32Array(16);
  private runs = 0;
  private readonly pending: DagNode[] = [];

  constructor(context: LoweringContext) {
    this.context = context;
  }

  run(): void {
    const { dag, table } = this.context;
    const nodes = dag.sort();
    let legalCount = 1;
    while (legalCount < nodes.length && isPlain(table, nodes[legalCount])) legalCount++;
    if (legalCount === nodes.length) return;
    this.runs++;
    this.makeRoom();
    for (let i = 0; i < legalCount; i++) this.legalIn[nodes[i].id] = this.runs;
    for (let i = legalCount; i < nodes.length; i++) this.legalize(nodes[i]);
    this.legalize(dag.root);
  }

  /** Lets `legalIn` cover every node. */
  private makeRoom(): void {
    const count = this.context.dag.nodes.length;
    if (count <= this.legalIn.length) return;
    const grown = new Int32Array(2 * count);
    grown.set(this.legalIn);
    this.legalIn = grown;
  }

  private legalize(start: DagNode): void {
    const { pending, runs } = this;
    const { dag } = this.context;
    for (let node: DagNode | undefined = start; node !== undefined; node = pending.pop()) {
      const { legalIn } = this;
      if (node.isDead || legalIn[node.id] === runs) continue;
      let isWaiting = false;
      let hasIllegalOperand = false;
      for (let i = node.operandCount - 1; i >= 0; i--) {
        const operand = node.operand(i);
        if (operand.kind === "parts") hasIllegalOperand = true;
        if (legalIn[operand.id] === runs) continue;
        if (!isWaiting) pending.push(node);
        isWaiting = true;
        pending.push(operand);
      }
      if (isWaiting) continue;
      if (!hasIllegalOperand && isPlain(this.context.table, node)) {
        legalIn[node.id] = runs;
        continue;
      }
      dag.location = node.location;
      const lowered = this.lower(node, hasIllegalOperand);
      if (lowered === node) legalIn[node.id] = runs;
      else if (lowered === undefined) throw this.context.unsupported(describe(node));
      else if ("kind" in lowered) dag.replaceNode(node, lowered);
      else dag.replaceResults(node, lowered.results, lowered.chain);
      this.makeRoom();
    }
  }

  private lower(node: DagNode, hasIllegalOperand: boolean): Lowered {
    const { context } = this;
    const { table, dag } = context;
    if (hasConditions(node)) {
      const lowered = this.lowerRegardlessOfRows(node);
      if (lowered !== undefined) return lowered;
    }
    const type = keyTypeOf(node);
    const from = sourceTypeOf(node);
    const isWellTyped = !hasIllegalOperand && table.isLegalType(node.type);
    const row = table.rowFor(node.kindIndex, type, from);
    if (row?.lower === undefined) {
      if (row !== undefined && isWellTyped) return node;
    } else if (isWellTyped || namesIllegalType(context, node, type, from)) {
      const lowered = row.lower(node, dag);
      if (lowered !== undefined) return lowered;
      // A target that declines an ordinary access has nothing against it.
      if (isWellTyped && (node.kind === "load" || node.kind === "store")) return node;
    }
    return expand(context, node, type, from, isWellTyped);
  }

  private lowerRegardlessOfRows(node: DagNode): Lowered {
    const { context } = this;
    switch (node.kind) {
      case "parts":
        return node;
      case "part":
        return node.operand0.operand(node.immediate);
      case "load":
      case "store":
        return isIrregularAccess(context.table, node) ? lowerAccess(context, node) : undefined;
      case "extractelement":
      case "insertelement":
        return node.operand(node.operandCount - 1).kind === "int" ? undefined : lowerVector(context, node);
      case "shufflevector":
        return node.type === node.operand0.type && !joinsLowHalves(context, node)
          ? undefined
          : lowerVector(context, node);
      default:
        return divideByConstant(context, node);
    }
  }
}

/** Whether the row of a node answers for its illegal types: its own, or a narrow lane of a vector that it takes apart or makes. */
function namesIllegalType({ table }: LoweringContext, node: DagNode, type: Type, from: Type | undefined): boolean {
  if (!table.isLegalType(type) || (from !== undefined && !table.isLegalType(from))) return true;
  return LANE_KINDS.has(node.kind) && type.scalar.bits < 32 && !table.isLegalType(type.scalar);
}

const LANE_KINDS: ReadonlySet<string> = new Set(["splat", "buildvector", "insertelement", "extractelement"]);

function expand(
  context: LoweringContext,
  node: DagNode,
  type: Type,
  from: Type | undefined,
  isWellTyped: boolean,
): Lowered {
  const { kind } = node;
  if (kind === "load" || kind === "store" || kind === "vaarg") return lowerAccess(context, node);
  if (kind === "bitcast") return lowerBitcast(context, node.operand0, node.type);
  if (type.kind === "vector") return lowerVector(context, node);
  if (type.kind === "float" || from?.kind === "float" || (kind === "math" && node.operand0.type.kind === "float")) {
    return softenFloat(context, node) ?? expandFloatOperation(context, node);
  }
  return (isWellTyped ? undefined : lowerLimbs(context, node)) ?? expandIntegerOperation(context, node);
}

function describe(node: DagNode): string {
  const operands = node.operands.filter((operand) => operand.type.kind !== "void").map((operand) => operand.type);
  return `the operation ${node.kind} from (${operands.join(", ")}) to ${node.type} on this machine`;
}
