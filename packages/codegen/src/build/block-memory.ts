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

/** A type to move memory in. */
interface Unit {
  readonly type: Type;
  readonly size: number;
}

interface Chunk {
  readonly type: Type;
  readonly offset: number;
}

const INTEGER_UNITS: readonly Unit[] = [8, 4, 2, 1].map((size) => ({ type: types.int(8 * size), size }));

/** Widest first. */
function unitsOf({ table, function: fn }: LoweringContext, align: number, copies: boolean): Unit[] {
  const vector = fn.hasAttribute("noimplicitfloat") ? undefined : table.vectorOf(types.i8);
  const units: Unit[] = vector === undefined ? [] : [{ type: vector, size: vector.length }];
  const wide = vector && table.vectorOf(types.i8, Infinity);
  if (wide !== undefined && wide !== vector) units.unshift({ type: wide, size: wide.length });
  // Where doubles live in vector registers, moving one keeps every bit.
  if (copies && vector !== undefined && table.word.bits < 64 && table.vectorOf(types.double) !== undefined) {
    units.push({ type: types.double, size: 8 });
  }
  for (const unit of INTEGER_UNITS) if (unit.type.bits <= table.word.bits) units.push(unit);
  return table.description.allowsMisalignedAccess ? units : units.filter(({ size }) => size <= align);
}

function planChunks(units: readonly Unit[], length: number, mayOverlap: boolean, most: number): Chunk[] | undefined {
  if (length > most * units[0].size) return undefined;
  const chunks: Chunk[] = [];
  let fitting = 0;
  for (let offset = 0; offset < length; ) {
    if (chunks.length === most) return undefined;
    while (units[fitting].size > length - offset) fitting++;
    const overlaps =
      mayOverlap && fitting > 0 && units[fitting].size < length - offset && units[fitting - 1].size <= length;
    const { type, size } = units[overlaps ? fitting - 1 : fitting];
    chunks.push({ type, offset: Math.min(offset, length - size) });
    offset += size;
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
  const destination = values.get(call.operand(0));
  const source = values.get(call.operand(1));
  const length = values.get(call.operand(2));
  const written = accessThrough(call, 0);
  const read = name === "memset" ? written : accessThrough(call, 1);
  const isOrdinary = written.addressSpace === 0 && read.addressSpace === 0;
  const most = call.intrinsic === name && isOrdinary ? MOST_STORES[name] : 1 << 16;
  const mayOverlap = context.table.description.allowsMisalignedAccess && !written.isVolatile;
  const align = Math.min(written.align, read.align);
  const chunks =
    length.small >= 0
      ? planChunks(unitsOf(context, align, name !== "memset"), length.small, mayOverlap, most)
      : undefined;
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
