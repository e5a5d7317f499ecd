/** Loads of just the bytes that are needed, extended as they are needed, and loads of what was just stored. */
import {
  bitLength,
  type Dag,
  type DagNode,
  dagMemory,
  dagMemoryPart,
  type Extension,
  type Type,
  types,
} from "@ordo/core";

/** Whether a load can read `bits` from memory into a register of `type`. */
export function canLoad({ legality }: Dag, bits: number, type: Type): boolean {
  return (
    type.kind === "int" &&
    legality.isLegalType(type) &&
    (bits === type.bits ? bits >= 8 : bits < type.bits && (bits === 8 || bits === 16 || bits === 32))
  );
}

const isPlainLoad = (node: DagNode): boolean =>
  node.kind === "load" && node.isSimpleAccess && node.memory.type.kind === "int";

/** Loads the `bits` of `load` that start at bit `start`, and takes its place in the chain. */
function loadPart(
  dag: Dag,
  load: DagNode,
  start: number,
  bits: number,
  extension: Extension,
  type: Type,
): DagNode | undefined {
  const stored = load.memory.type.bits;
  if (start % 8 !== 0 || stored % 8 !== 0 || start + bits > stored || !canLoad(dag, bits, type)) return undefined;
  // A part that straddles its natural boundary might need the legalizer again.
  if (start % bits !== 0 && dag.isLegalized) return undefined;
  const memory = dagMemoryPart(load.memory, types.int(bits), start / 8, extension);
  const part = dag.load(load.operand0, dag.offset(load.operand1, start / 8), memory, type);
  dag.replaceChain(load, part);
  return part;
}

/** Reads `bits` bits of `source`, which is a load or a shifted one, straight from memory. */
function loadField(dag: Dag, source: DagNode, bits: number, extension: Extension, type: Type): DagNode | undefined {
  const isShifted = (source.kind === "lshr" || source.kind === "ashr") && source.operand1.small >= 0;
  const load = isShifted ? source.operand0 : source;
  if (!source.hasOneUse || !load.hasOneUse || !isPlainLoad(load)) return undefined;
  return loadPart(dag, load, isShifted ? source.operand1.small : 0, bits, extension, type);
}

/** A shift to the right, perhaps after one to the left, that leaves a whole field of a load. */
function loadShiftedField(dag: Dag, shift: DagNode): DagNode | undefined {
  const source = shift.operand0;
  const load = source.kind === "shl" ? source.operand0 : source;
  if (!isPlainLoad(load) || !load.hasOneUse || !source.hasOneUse) return undefined;
  const amount = shift.operand1.small;
  const start = amount - (load === source ? 0 : source.operand1.small);
  if (!(start >= 0 && start <= amount && amount > 0)) return undefined;
  return loadPart(dag, load, start, shift.type.bits - amount, shift.kind === "lshr" ? "zext" : "sext", shift.type);
}

/** The extension joins the load. Other users of the load take the low part of the wider one, which is free. */
function extendLoad(dag: Dag, node: DagNode, extension: Extension): DagNode | undefined {
  const load = node.operand0;
  const { memory } = load;
  const isExtended = memory.type !== load.type;
  const joined = !isExtended || memory.extension === "anyext" ? extension : memory.extension;
  if (isExtended && extension === "zext" && joined === "sext") return undefined;
  if (!load.hasOneUse && (extension === "anyext" || (isExtended && joined !== memory.extension))) return undefined;
  const wide = loadPart(dag, load, 0, memory.type.bits, joined, node.type);
  if (wide === undefined) return undefined;
  dag.replaceValue(node, wide);
  if (!load.isDead && !wide.isDead) dag.replaceValue(load, dag.node("trunc", load.type, wide));
  return node;
}

function loadAsOtherType(dag: Dag, load: DagNode, type: Type): DagNode | undefined {
  const isScalar = type.kind !== "vector" && load.type.kind !== "vector" && type.bits <= 64;
  if (!isScalar || !load.isSimpleAccess || !load.hasOneUse || load.memory.type !== load.type) return undefined;
  if (dag.isLegalized && !dag.legality.isLegalType(type)) return undefined;
  const other = dag.load(load.operand0, load.operand1, dagMemory(type, {}, load.memory));
  dag.replaceChain(load, other);
  return other;
}

function forwardStore(dag: Dag, load: DagNode): DagNode | undefined {
  const store = load.operand0;
  if (store.kind !== "store" || store.operand1 !== load.operand1 || !store.isSimpleAccess || !load.isSimpleAccess)
    return undefined;
  const value = store.operand2;
  const { type, extension, addressSpace } = load.memory;
  if (addressSpace !== store.memory.addressSpace) return undefined;
  if (type === store.memory.type && type === value.type && type === load.type) return value;
  if (dag.isLegalized || type.kind !== "int" || value.type.kind !== "int") return undefined;
  if (type.bits % 8 !== 0 || type.bits > store.memory.type.bits) return undefined;
  return dag.resize(dag.resize(value, type, "zext"), load.type, extension);
}

/** Returns what replaces the node, or the node itself if it has been dealt with. */
export function combineLoad(dag: Dag, node: DagNode): DagNode | undefined {
  const { kind, type } = node;
  const source = node.operand0;
  switch (kind) {
    case "load":
      return forwardStore(dag, node);
    case "zext":
    case "sext":
    case "anyext":
      return isPlainLoad(source) ? extendLoad(dag, node, kind) : undefined;
    case "trunc":
      return type.kind === "int" ? loadField(dag, source, type.bits, "anyext", type) : undefined;
    case "and": {
      if (node.operand1.kind !== "int" || (source.kind !== "load" && source.kind !== "lshr")) return undefined;
      const { value } = node.operand1;
      return (value & (value + 1n)) === 0n ? loadField(dag, source, bitLength(value), "zext", type) : undefined;
    }
    case "lshr":
    case "ashr":
      return loadShiftedField(dag, node);
    case "bitcast":
      return source.kind === "load" ? loadAsOtherType(dag, source, type) : undefined;
    default:
      return undefined;
  }
}
