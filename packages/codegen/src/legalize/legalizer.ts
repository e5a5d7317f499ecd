// Rewrites a DAG until the target can select every node. Nodes are taken operands first, and each is either legal or
// replaced by simpler ones, which are taken in their turn before any user. A value of an illegal type is replaced by
// a `parts` node over its pieces, so that its users find them there; when they too are replaced, it is gone.
import { type DagKind, type DagNode, dagKindIndex, type Type } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import type { Lowered } from "../description/legality.ts";
import { isIrregularAccess, lowerAccess } from "./accesses.ts";
import { lowerBitcast } from "./bitcasts.ts";
import { divideByConstant } from "./constant-division.ts";
import { expandFloatOperation, softenFloat } from "./floats.ts";
import { expandIntegerOperation } from "./integer-operations.ts";
import { lowerLimbs } from "./limbs.ts";
import { lowerVector } from "./vectors.ts";

/** Where the type that indexes the legality table comes from. */
const Keyed = { ByResult: 0, ByOperand: 1, ByBoth: 2, ByStoredValue: 3 } as const;

const KEYS = new Uint8Array(256);
/** The kinds for which a row is not the whole story. */
const HAS_CONDITIONS = new Uint8Array(256);

function mark(table: Uint8Array, value: number, kinds: string): void {
  for (const kind of kinds.split(" ")) table[dagKindIndex(kind as DagKind)] = value;
}

mark(KEYS, Keyed.ByOperand, "icmp fcmp sborrow icmpmask fcmpmask extractelement maskbits");
mark(KEYS, Keyed.ByBoth, "trunc zext sext anyext bitcast fptrunc fpext fptoui fptosi uitofp sitofp");
mark(KEYS, Keyed.ByBoth, "zexthalf sexthalf fpexthalf sitofphalf truncpair fptruncpair fptosipair");
mark(KEYS, Keyed.ByStoredValue, "store");
mark(HAS_CONDITIONS, 1, "parts part load store udiv sdiv urem srem extractelement insertelement shufflevector");

function keyTypeOf(node: DagNode, key: number): Type {
  return key === Keyed.ByOperand
    ? node.operand(0).type
    : key === Keyed.ByStoredValue
      ? node.operand(2).type
      : node.type;
}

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
    const { dag } = this.context;
    const nodes = dag.sort();
    let legalCount = 0;
    while (legalCount < nodes.length && this.isPlainlyLegal(nodes[legalCount])) legalCount++;
    if (legalCount === nodes.length) return;
    this.runs++;
    for (let i = 0; i < legalCount; i++) this.markDone(nodes[i]);
    for (let i = legalCount; i < nodes.length; i++) this.legalize(nodes[i]);
    this.legalize(dag.root);
  }

  /** Whether a node whose operands are legal is legal by a look at the table. Most blocks have no other. */
  private isPlainlyLegal(node: DagNode): boolean {
    const { table } = this.context;
    const index = node.kindIndex;
    if (!table.isLegalType(node.type)) return false;
    if (HAS_CONDITIONS[index] === 1 && (!node.isChained || isIrregularAccess(this.context, node))) return false;
    const key = KEYS[index];
    const row = table.rowFor(index, keyTypeOf(node, key), key === Keyed.ByBoth ? node.operand(0).type : undefined);
    return row !== undefined && row.lower === undefined;
  }

  private isDone(node: DagNode): boolean {
    return node.id < this.legalIn.length && this.legalIn[node.id] === this.runs;
  }

  private markDone(node: DagNode): void {
    if (node.id >= this.legalIn.length) {
      const grown = new Int32Array(2 * this.context.dag.nodes.length);
      grown.set(this.legalIn);
      this.legalIn = grown;
    }
    this.legalIn[node.id] = this.runs;
  }

  private legalize(start: DagNode): void {
    const { pending } = this;
    const { dag } = this.context;
    for (let node: DagNode | undefined = start; node !== undefined; node = pending.pop()) {
      if (node.isDead || this.isDone(node)) continue;
      const depth = pending.length;
      let hasIllegalOperand = false;
      for (let i = node.operandCount - 1; i >= 0; i--) {
        const operand = node.operand(i);
        if (operand.kind === "parts") hasIllegalOperand = true;
        if (this.isDone(operand)) continue;
        if (pending.length === depth) pending.push(node);
        pending.push(operand);
      }
      if (pending.length > depth) continue;
      dag.location = node.location;
      const lowered = this.lower(node, hasIllegalOperand);
      if (lowered === node) this.markDone(node);
      else if (lowered === undefined) throw this.context.unsupported(describe(node));
      else if ("kind" in lowered) dag.replaceNode(node, lowered);
      else dag.replaceResults(node, lowered.results, lowered.chain);
    }
  }

  private lower(node: DagNode, hasIllegalOperand: boolean): Lowered {
    const { context } = this;
    const { table, dag } = context;
    const index = node.kindIndex;
    if (HAS_CONDITIONS[index] === 1) {
      const lowered = this.lowerRegardlessOfRows(node);
      if (lowered !== undefined) return lowered;
    }
    const key = KEYS[index];
    const type = keyTypeOf(node, key);
    const from = key === Keyed.ByBoth ? node.operand(0).type : undefined;
    const isWellTyped = !hasIllegalOperand && table.isLegalType(node.type);
    const row = table.rowFor(index, type, from);
    if (row?.lower === undefined) {
      if (row !== undefined && isWellTyped) return node;
    } else if (isWellTyped || !table.isLegalType(type) || (from !== undefined && !table.isLegalType(from))) {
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
        return node.operand(0).operand(node.immediate);
      case "load":
      case "store":
        return isIrregularAccess(context, node) ? lowerAccess(context, node) : undefined;
      case "extractelement":
      case "insertelement":
        return node.operand(node.operandCount - 1).kind === "int" ? undefined : lowerVector(context, node);
      case "shufflevector":
        return node.type === node.operand(0).type ? undefined : lowerVector(context, node);
      default:
        return divideByConstant(context, node);
    }
  }
}

function expand(
  context: LoweringContext,
  node: DagNode,
  type: Type,
  from: Type | undefined,
  isWellTyped: boolean,
): Lowered {
  const { kind } = node;
  if (kind === "load" || kind === "store" || kind === "vaarg") return lowerAccess(context, node);
  if (kind === "bitcast") return lowerBitcast(context, node.operand(0), node.type);
  if (type.kind === "vector") return lowerVector(context, node);
  if (type.kind === "float" || from?.kind === "float" || (kind === "math" && node.operand(0).type.kind === "float")) {
    return softenFloat(context, node) ?? expandFloatOperation(context, node);
  }
  return (isWellTyped ? undefined : lowerLimbs(context, node)) ?? expandIntegerOperation(context, node);
}

function describe(node: DagNode): string {
  const operands = node.operands.filter((operand) => operand.type.kind !== "void").map((operand) => operand.type);
  return `the operation ${node.kind} from (${operands.join(", ")}) to ${node.type} on this machine`;
}
