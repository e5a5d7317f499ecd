/**
 * Values that are put together byte by byte. Each byte of a tree of shifts, masks and `or`s is traced to where it comes
 * from. Bytes of one value in reverse are a byte swap, and neighbouring bytes of memory are one load, swapped or not.
 */
import { addressBase, addressOffset, type Dag, type DagNode, dagMemory, types } from "@ordo/core";
import { canLoad } from "./loads.ts";

/** The byte of `source` numbered `index`, from the least significant. `null` stands for a zero. */
type Byte = { readonly source: DagNode; readonly index: number } | null;

const MOST_DEPTH = 10;

const isJoin = ({ kind }: DagNode): boolean => kind === "or" || kind === "add" || kind === "xor";
const zeros = (count: number): Byte[] => new Array(count).fill(null);

function joined(left: Byte[], right: Byte[]): Byte[] | undefined {
  return left.every((byte, i) => byte === null || right[i] === null)
    ? left.map((byte, i) => byte ?? right[i])
    : undefined;
}

function masked(bytes: Byte[], mask: bigint): Byte[] | undefined {
  const parts = bytes.map((_, i) => BigInt.asUintN(8, mask >> BigInt(8 * i)));
  return parts.every((part) => part === 0n || part === 255n)
    ? bytes.map((byte, i) => (parts[i] === 0n ? null : byte))
    : undefined;
}

/** The bytes of `node` in terms of its operands, if it only moves them. */
function traceThrough(node: DagNode, depth: number): Byte[] | undefined {
  const size = node.type.bits / 8;
  const source = node.operand0;
  if (source.type.kind !== "int" || source.type.bits % 8 !== 0 || source.type.bits > 64) return undefined;
  const amount = node.operandCount === 2 ? node.operand1.small / 8 : Number.NaN;
  const isByteShift = Number.isInteger(amount) && amount > 0 && amount < size;
  switch (node.kind) {
    case "or":
    case "add":
    case "xor":
      return joined(trace(source, depth), trace(node.operand1, depth));
    case "and":
      return node.operand1.kind === "int" ? masked(trace(source, depth), node.operand1.value) : undefined;
    case "shl":
      return isByteShift ? [...zeros(amount), ...trace(source, depth)].slice(0, size) : undefined;
    case "lshr":
      return isByteShift ? [...trace(source, depth).slice(amount), ...zeros(amount)] : undefined;
    case "zext":
    case "trunc":
      return [...trace(source, depth), ...zeros(size)].slice(0, size);
    case "anyext": {
      const low = trace(source, depth);
      return zeros(size).map((_, index) => (index < low.length ? low[index] : { source: node, index }));
    }
    case "bswap":
      return trace(source, depth).reverse();
    default:
      return undefined;
  }
}

function trace(node: DagNode, depth: number): Byte[] {
  const through =
    node.hasOneUse && node.operandCount > 0 && depth < MOST_DEPTH ? traceThrough(node, depth + 1) : undefined;
  if (through !== undefined) return through;
  const size = node.type.bits / 8;
  const filled = node.kind === "load" && node.memory.extension === "zext" ? node.memory.size : size;
  return zeros(size).map((_, index) => (index < filled ? { source: node, index } : null));
}

const isRun = (positions: readonly number[], step: number): boolean =>
  positions.every((position, i) => position === positions[0] + i * step);

/** The low `size` bytes of `value` in reverse, zero-extended to its type. */
function swapped(dag: Dag, value: DagNode, size: number): DagNode {
  return dag.resize(dag.unary("bswap", dag.resize(value, types.int(8 * size), "zext")), value.type, "zext");
}

function combineLoads(dag: Dag, root: DagNode, bytes: readonly NonNullable<Byte>[]): DagNode | undefined {
  const loads = [...new Set(bytes.map(({ source }) => source))];
  const [first] = loads;
  const isBeside = (load: DagNode): boolean =>
    load.kind === "load" &&
    load.isSimpleAccess &&
    load.hasOneUse &&
    load.memory.type.bits % 8 === 0 &&
    load.operand0 === first.operand0 &&
    addressBase(load.operand1) === addressBase(first.operand1) &&
    load.memory.addressSpace === first.memory.addressSpace;
  if (loads.length < 2 || !loads.every(isBeside) || bytes.some(({ source, index }) => index >= source.memory.size))
    return undefined;
  const positions = bytes.map(({ source, index }) => addressOffset(source.operand1) + index);
  const isReversed = isRun(positions, -1);
  const lowest = bytes[isReversed ? bytes.length - 1 : 0];
  const type = types.int(8 * bytes.length);
  if (!(isReversed ? canSwap(dag) : isRun(positions, 1)) || lowest.index !== 0) return undefined;
  const memory = dagMemory(type, { extension: "zext", instruction: undefined }, lowest.source.memory);
  const load = dag.load(
    first.operand0,
    lowest.source.operand1,
    memory,
    canLoad(dag, type.bits, root.type) ? root.type : type,
  );
  for (const old of loads) dag.replaceChain(old, load);
  return dag.resize(isReversed ? swapped(dag, load, bytes.length) : load, root.type, "zext");
}

const canSwap = (dag: Dag): boolean => dag.legality.isLegal("bswap", dag.pointerType);

/** Whether the node moves a value up by whole bytes, as some operand of every such tree does. */
function isByteShift(node: DagNode): boolean {
  return node.kind === "shl" && node.operand1.small % 8 === 0;
}

function mayJoinBytes(node: DagNode, depth: number): boolean {
  if (isByteShift(node) || (node.kind === "and" && isByteShift(node.operand0))) return true;
  return (
    depth < 7 &&
    isJoin(node) &&
    (depth === 0 || node.hasOneUse) &&
    (mayJoinBytes(node.operand0, depth + 1) || mayJoinBytes(node.operand1, depth + 1))
  );
}

/** Returns what replaces the node. It runs before legalization, which splits a load that the machine cannot do. */
export function combineBytes(dag: Dag, node: DagNode): DagNode | undefined {
  if (!isJoin(node) || node.type.kind !== "int" || node.type.bits % 8 !== 0) return undefined;
  if (!mayJoinBytes(node, 0) || dag.isLegalized) return undefined;
  const traced = traceThrough(node, 0) ?? [];
  const start = traced.findIndex((byte) => byte !== null);
  const bytes = traced.filter((byte) => byte !== null);
  const size = bytes.length;
  if ((size !== 2 && size !== 4 && size !== 8) || traced.slice(start, start + size).includes(null)) return undefined;
  const { source, index: top } = bytes[0];
  const isSwap = top === size - 1 && bytes.every((byte, i) => byte.source === source && byte.index === top - i);
  const value =
    isSwap && canSwap(dag) ? dag.resize(swapped(dag, source, size), node.type, "zext") : combineLoads(dag, node, bytes);
  return value === undefined ? undefined : dag.binary("shl", value, 8 * start);
}
