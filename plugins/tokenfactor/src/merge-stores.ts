/**
 * Merges neighbouring stores of constants, or of the pieces of one value, in one pass over a region's sorted accesses.
 * Only stores with the very same chain merge. None of them then follows another, so no cycle can arise.
 */
import { type Dag, type DagNode, dagMemory, type Statistics, type Type, types } from "@ordo/core";
import { type Access, baseOf, offsetOf } from "./regions.ts";

/** In bytes, widest first. Only zeros fill a vector, since any other constant would be a load. */
const WIDTHS = [16, 8, 4, 2];
const ZEROS = types.vector(types.i32, 4);

function constantBits(node: DagNode): bigint | undefined {
  const value = node.operand2;
  if (value.kind === "int") return BigInt.asUintN(node.memory.type.bits, value.value);
  return value.kind === "float" && value.constant.kind === "float" ? value.constant.bits : undefined;
}

/** What a store writes: the bits of `source` from `shift` up. */
function pieceOf({ effect: { value: node } }: Access): { readonly source: DagNode; readonly shift: number } {
  const value = node.operand2;
  const wide = value.kind === "trunc" ? value.operand0 : value;
  const isShifted = (wide.kind === "lshr" || wide.kind === "ashr") && wide.operand1.small >= 0;
  return isShifted ? { source: wide.operand0, shift: wide.operand1.small } : { source: wide, shift: 0 };
}

function joinConstants(dag: Dag, run: readonly Access[], width: number): DagNode | undefined {
  let bits = 0n;
  for (const store of run) {
    const part = constantBits(store.effect.value);
    if (part === undefined) return undefined;
    bits |= part << BigInt(8 * (store.offset - run[0].offset));
  }
  const type: Type = width === 16 ? ZEROS : types.int(8 * width);
  if (!dag.legality.isLegalType(type)) return undefined;
  if (type !== ZEROS) return dag.int(type, bits);
  return bits === 0n && !dag.function.hasAttribute("noimplicitfloat") ? dag.int(type, 0) : undefined;
}

function joinPieces(dag: Dag, run: readonly Access[], width: number): DagNode | undefined {
  const { source, shift: first } = pieceOf(run[0]);
  const type = types.int(8 * width);
  if (source.type.kind !== "int" || source.type.bits < type.bits || width > 8) return undefined;
  const isInOrder = (direction: number): boolean =>
    run.every((store) => {
      const piece = pieceOf(store);
      return piece.source === source && piece.shift === first + direction * 8 * (store.offset - run[0].offset);
    });
  const isReversed = run.length === width && isInOrder(-1) && dag.legality.isLegal("bswap", dag.pointerType);
  const lowest = isReversed ? first - 8 * (width - 1) : first;
  if (!(isReversed || isInOrder(1)) || lowest + type.bits > source.type.bits) return undefined;
  const value = dag.cast("trunc", dag.binary("lshr", source, lowest), type);
  return isReversed ? dag.unary("bswap", value) : value;
}

/** The stores from `start` on that fill exactly `width` bytes, if there are several. */
function runOf(stores: readonly Access[], start: number, width: number): Access[] | undefined {
  const { offset, effect } = stores[start];
  let filled = 0;
  let end = start;
  for (; filled < width && end < stores.length; filled += stores[end++].size) {
    const next = stores[end].effect.value;
    if (stores[end].offset !== offset + filled || next.operand0 !== effect.value.operand0) return undefined;
  }
  return filled === width && end - start > 1 ? stores.slice(start, end) : undefined;
}

/** Only a constant or a part of something can join a neighbour. */
export function storesPiece(store: DagNode): boolean {
  const { kind, type } = store.operand2;
  return kind === "int" || kind === "float" || kind === "trunc" || type !== store.memory.type;
}

/** Whether one of two stores starts where the other ends. */
export function areNeighbours(first: DagNode, second: DagNode): boolean {
  if (baseOf(first.operand1) !== baseOf(second.operand1)) return false;
  const distance = offsetOf(second.operand1) - offsetOf(first.operand1);
  return distance === first.memory.size || distance === -second.memory.size;
}

function canMerge({ isStore, effect: { value: node }, size }: Access): boolean {
  return isStore && storesPiece(node) && node.memory.type.bits === 8 * size && node.memory.addressSpace === 0;
}

/** `accesses` are those of one region, by offset, with their final chains. */
export function mergeStores(dag: Dag, accesses: readonly Access[], statistics: Statistics): void {
  const stores = accesses.filter(canMerge);
  for (let start = 0; start + 1 < stores.length; start++) {
    if (stores[start].offset + stores[start].size !== stores[start + 1].offset) continue;
    for (const width of WIDTHS) {
      const run = runOf(stores, start, width);
      const value = run && (joinConstants(dag, run, width) ?? joinPieces(dag, run, width));
      if (run === undefined || value === undefined) continue;
      const node = run[0].effect.value;
      dag.location = node.location;
      const memory = dagMemory(value.type, { instruction: undefined }, node.memory);
      const merged = dag.store(node.operand0, node.operand1, value, memory);
      for (const store of run) dag.replaceChain(store.effect.value, merged);
      statistics.count("merged-stores", run.length - 1);
      start += run.length - 1;
      break;
    }
  }
}
