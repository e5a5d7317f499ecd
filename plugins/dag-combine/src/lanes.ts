/** Follows lanes through the nodes that only move them: insertions, shuffles, and vectors built from scalars. */
import { type Dag, type DagNode, dagMemoryPart, type VectorType } from "@ordo/core";

const MOST_STEPS = 8;

const lengthOf = (vector: DagNode): number => (vector.type as VectorType).length;
const isBuilt = ({ kind }: DagNode): boolean =>
  kind === "buildvector" || kind === "splat" || kind === "undef" || kind === "aggregate";

/** Reads a lane from the earliest place that has it. */
function extractEarlier(dag: Dag, node: DagNode): DagNode | undefined {
  let vector = node.operand0;
  let lane = node.operand1.small;
  if (!(lane >= 0 && lane < lengthOf(vector))) return undefined;
  for (let step = 0; step < MOST_STEPS; step++) {
    if (vector.kind === "insertelement" && vector.operand2.small >= 0) {
      if (vector.operand2.small === lane) return vector.operand1;
      vector = vector.operand0;
    } else if (vector.kind === "shufflevector") {
      const source = vector.mask[lane];
      if (source < 0) return dag.undef(node.type);
      const length = lengthOf(vector.operand0);
      vector = vector.operand(source < length ? 0 : 1);
      lane = source % length;
    } else break;
  }
  if (isBuilt(vector)) return dag.extractElement(vector, lane);
  // A machine may have an instruction for some lanes only, and after legalization nothing would lower the others.
  const canExtract = !dag.isLegalized || dag.legality.isLegal("extractelement", vector.type);
  if (vector !== node.operand0) return canExtract ? dag.extractElement(vector, lane) : undefined;
  return loadLane(dag, vector, lane);
}

/** A vector in memory of which one lane is read is a scalar in memory. */
function loadLane(dag: Dag, load: DagNode, lane: number): DagNode | undefined {
  const { scalar } = load.type;
  if (
    load.kind !== "load" ||
    !load.isSimpleAccess ||
    !load.hasOneUse ||
    !dag.legality.isLegalType(scalar) ||
    scalar.bits < 8
  )
    return undefined;
  const offset = (lane * scalar.bits) / 8;
  const part = dag.load(load.operand0, dag.offset(load.operand1, offset), dagMemoryPart(load.memory, scalar, offset));
  dag.replaceChain(load, part);
  return part;
}

/** Two shuffles are one if that is no harder: when it moves nothing, or reads one vector as both of them did. */
function joinShuffles(dag: Dag, outer: DagNode): DagNode | undefined {
  const inner = outer.operand0;
  if (inner.kind !== "shufflevector" || outer.operand1.kind !== "undef") return undefined;
  const mask = outer.mask.map((lane) => (lane < 0 || lane >= lengthOf(inner) ? -1 : inner.mask[lane]));
  const source = inner.operand0;
  const movesNothing = source.type === outer.type && mask.every((lane, i) => lane < 0 || lane === i);
  if (movesNothing) return source;
  const hasWideLanes = outer.type.scalar.bits >= 32 && source.type === outer.type;
  return hasWideLanes && inner.operand1.kind === "undef" ? dag.shuffle(source, inner.operand1, mask) : undefined;
}

/** Returns what replaces the node. */
export function combineLanes(dag: Dag, node: DagNode): DagNode | undefined {
  const { kind, type } = node;
  const source = node.operand0;
  switch (kind) {
    case "extractelement": {
      const lane = extractEarlier(dag, node);
      return lane?.type === type ? lane : undefined;
    }
    case "shufflevector":
      return dag.isLegalized ? undefined : joinShuffles(dag, node);
    case "insertelement": {
      const element = node.operand1;
      const isPutBack =
        element.kind === "extractelement" &&
        element.operand0 === source &&
        element.operand1.small === node.operand2.small;
      return isPutBack ? source : undefined;
    }
    case "bitcast": {
      const origin = source.kind === "bitcast" ? source.operand0 : undefined;
      return origin !== undefined && (origin.type === type || dag.legality.isLegal(kind, type, origin.type))
        ? dag.cast(kind, origin, type)
        : undefined;
    }
    default:
      return undefined;
  }
}
