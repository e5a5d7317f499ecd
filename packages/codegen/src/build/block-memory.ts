// `memcpy`, `memmove` and `memset`. A short one of known length becomes the widest accesses that the machine has; the
// last may overlap the one before, which saves a tail of narrow ones. Any other calls the C library.
import {
  type Call,
  constants,
  type DagMemory,
  type DagNode,
  dagMemory,
  dagMemoryPart,
  type Type,
  types,
} from "@ordo/core";
import { callRuntime } from "./abi.ts";
import type { BlockBuilder } from "./builder.ts";
import type { LoweringContext } from "./context.ts";

/** How many stores each may become. A `memmove` holds all its loads in registers at once. */
const MOST_STORES = { memcpy: 12, memmove: 6, memset: 16 } as const;

interface Chunk {
  readonly type: Type;
  readonly offset: number;
}

const sizeOf = (type: Type): number => (type.scalar.bits * (type.kind === "vector" ? type.length : 1)) / 8;

/** The types to move memory in, widest first. */
function chunkTypes({ table }: LoweringContext, align: number, copies: boolean): Type[] {
  const vector = table.vectorOf(types.i8);
  // Where doubles live in vector registers, moving one keeps every bit.
  const double = copies && vector !== undefined && table.word.bits < 64 && table.vectorOf(types.double) !== undefined;
  const integers = [types.i64, types.i32, types.i16, types.i8].filter((type) => type.bits <= table.word.bits);
  const all = [...(vector ? [vector] : []), ...(double ? [types.double] : []), ...integers];
  return table.description.allowsMisalignedAccess ? all : all.filter((type) => sizeOf(type) <= align);
}

function planChunks(
  candidates: readonly Type[],
  length: number,
  mayOverlap: boolean,
  most: number,
): Chunk[] | undefined {
  const chunks: Chunk[] = [];
  for (let offset = 0; offset < length; ) {
    if (chunks.length === most) return undefined;
    const left = length - offset;
    const fitting = candidates.find((type) => sizeOf(type) <= left)!;
    const covering = candidates.findLast((type) => sizeOf(type) >= left && sizeOf(type) <= length);
    const type = mayOverlap && covering !== undefined ? covering : fitting;
    chunks.push({ type, offset: Math.min(offset, length - sizeOf(type)) });
    offset += sizeOf(type);
  }
  return chunks;
}

function accessThrough(call: Call, index: number): DagMemory {
  const pointer = call.operand(index);
  return dagMemory(types.i8, {
    pointer,
    align: call.attributes.parameter(index).number("align") || 1,
    addressSpace: pointer.type.kind === "pointer" ? pointer.type.addressSpace : 0,
    isVolatile: call.operand(3) === constants.true,
  });
}

function repeatByte({ dag }: LoweringContext, byte: DagNode, type: Type): DagNode {
  if (type.kind === "vector") return byte.kind === "int" ? dag.int(type, byte.small) : dag.node("splat", type, byte);
  return dag.binary("mul", dag.cast("zext", byte, type), BigInt.asUintN(type.bits, 0x0101010101010101n));
}

/** Builds a call of the intrinsic `name`, or of its `.inline` form. */
export function buildBlockMemory(builder: BlockBuilder, call: Call, name: keyof typeof MOST_STORES): undefined {
  const { context, values, memory } = builder;
  const { dag } = context;
  const [destination, source, length] = [0, 1, 2].map((i) => values.get(call.operand(i)));
  const written = accessThrough(call, 0);
  const read = name === "memset" ? written : accessThrough(call, 1);
  const candidates = chunkTypes(context, Math.min(written.align, read.align), name !== "memset");
  const isOrdinary = written.addressSpace === 0 && read.addressSpace === 0;
  const most = call.intrinsic === name && isOrdinary ? MOST_STORES[name] : 1 << 16;
  const mayOverlap = context.table.description.allowsMisalignedAccess && !written.isVolatile;
  const chunks = length.small >= 0 ? planChunks(candidates, length.small, mayOverlap, most) : undefined;
  if (chunks === undefined) {
    if (!isOrdinary) throw context.unsupported(`a ${name} of unknown length in another address space`);
    const second = name === "memset" ? dag.cast("zext", source, types.i32) : source;
    const args = [destination, second, dag.resize(length, dag.pointerType, "zext")];
    memory.advance(callRuntime(context, name, types.void, args, memory.flush()).chain);
    return;
  }
  let filler = source;
  const fill = (type: Type): DagNode => {
    if (filler.type !== type) filler = repeatByte(context, source, type);
    return filler;
  };
  const fetch = ({ type, offset }: Chunk): DagNode =>
    name === "memset" ? fill(type) : memory.load(dag.offset(source, offset), dagMemoryPart(read, type, offset));
  const fetched = name === "memmove" ? chunks.map(fetch) : undefined;
  chunks.forEach((chunk, i) => {
    const access = dagMemoryPart(written, chunk.type, chunk.offset);
    memory.store(dag.offset(destination, chunk.offset), fetched?.[i] ?? fetch(chunk), access);
  });
}
