// The `va_list` of x86-64, and `va_arg` on it. On i386 and under Microsoft's convention a list is a plain pointer,
// which the legalizer handles.
import type { Lowered } from "@ordo/codegen";
import { type Dag, type DagNode, dagMemory, types } from "@ordo/core";
import type { WordBits } from "../description/registers.ts";
import { CONVENTIONS } from "./conventions.ts";

/** The offsets of the fields of a `va_list`, and its size. */
export const VaList = { IntegerOffset: 0, VectorOffset: 4, Overflow: 8, SavedRegisters: 16, Size: 24 } as const;

/** The saved registers are six general ones and then eight of SSE. */
export const SAVED_INTEGER_BYTES = 48;
/** The size of them all. */
export const SAVED_REGISTER_BYTES = SAVED_INTEGER_BYTES + 8 * 16;

const WIDE_VECTOR = types.vector(types.float, 8);

/** The size of a `va_list` in a function of that convention. */
export function vaListSize(wordBits: WordBits, convention: string): number {
  return wordBits === 32 || CONVENTIONS[64][convention]?.isPositional ? wordBits / 8 : VaList.Size;
}

/** Lowers `vaarg` without a branch: both places are computed, and one is chosen. */
export function lowerVaArg(node: DagNode, dag: Dag): Lowered {
  if (vaListSize(64, dag.function.callingConvention) !== VaList.Size) return undefined;
  const [chain, list] = node.operands;
  const type = node.argumentType;
  const layout = dag.function.module.dataLayout;
  const size = Math.ceil(layout.sizeOf(type) / 8) * 8;
  // Without AVX a wide vector is passed as several of 16 bytes.
  const align = Math.min(layout.alignOf(type), dag.legality.isLegalType(WIDE_VECTOR) ? 32 : 16);
  const [offsetField, pointerField] = [dagMemory(types.i32, { align: 4 }), dagMemory(types.i64, { align: 8 })];

  const overflowField = dag.offset(list, VaList.Overflow);
  const overflow = dag.load(chain, overflowField, pointerField);
  const onStack = align > 8 ? dag.binary("and", dag.offset(overflow, align - 1), -align) : overflow;
  const isInteger = type.kind === "int" || type.kind === "pointer";
  const isVector = type.kind === "vector" || (type.kind === "float" && type !== types.x86_fp80);
  if (size > 16 || (!isInteger && !isVector)) {
    return { results: [onStack], chain: dag.store(overflow, overflowField, dag.offset(onStack, size), pointerField) };
  }

  const cursorField = dag.offset(list, isInteger ? VaList.IntegerOffset : VaList.VectorOffset);
  const cursor = dag.load(overflow, cursorField, offsetField);
  const saved = dag.load(cursor, dag.offset(list, VaList.SavedRegisters), pointerField);
  const next = dag.binary("add", cursor, isInteger ? size : 16);
  const fits = dag.icmp("ule", next, isInteger ? SAVED_INTEGER_BYTES : SAVED_REGISTER_BYTES);
  const address = dag.select(fits, dag.binary("add", saved, dag.cast("zext", cursor, types.i64)), onStack);
  const advanced = dag.store(saved, cursorField, dag.select(fits, next, cursor), offsetField);
  const rest = dag.select(fits, overflow, dag.offset(onStack, size));
  return { results: [address], chain: dag.store(advanced, overflowField, rest, pointerField) };
}
