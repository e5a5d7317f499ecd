// `va_arg`. A list has, for each class of register, the end of its saved arguments and a negative offset from there.
import { alignUp } from "@ordo/assembler";
import type { Lowered } from "@ordo/codegen";
import { type Dag, type DagNode, dagMemory, types, unsupported } from "@ordo/core";
import { VaList } from "./places.ts";

/** Lowers `vaarg` without a branch: both places are computed, and one is chosen. */
export function lowerVaArg(node: DagNode, dag: Dag): Lowered {
  const [chain, list] = node.operands;
  const type = node.argumentType;
  const size = alignUp(dag.function.module.dataLayout.sizeOf(type), 8);
  const isGeneral = type.kind === "int" || type.kind === "pointer";
  const isVector = type.kind === "float" || (type.kind === "vector" && type.length * type.element.bits === 8 * size);
  if (size > 16 || !(isGeneral || (isVector && dag.legality.isLegalType(types.double))))
    throw unsupported(`va_arg of ${type} on AArch64`, dag.function);
  const aligned = (value: DagNode): DagNode =>
    size > 8 ? dag.binary("and", dag.binary("add", value, 15), -16) : value;
  const [offsetField, pointerField] = [dagMemory(types.i32, { align: 4 }), dagMemory(types.i64, { align: 8 })];
  const cursorField = dag.offset(list, isGeneral ? VaList.GeneralOffset : VaList.VectorOffset);
  const stack = dag.load(chain, list, pointerField);
  const cursor = dag.load(stack, cursorField, offsetField);
  const top = dag.load(cursor, dag.offset(list, isGeneral ? VaList.GeneralTop : VaList.VectorTop), pointerField);
  const next = dag.binary("add", aligned(cursor), isGeneral ? size : 16);
  const fits = dag.icmp("sle", next, 0);
  const address = dag.select(
    fits,
    dag.binary("add", top, dag.cast("sext", aligned(cursor), types.i64)),
    aligned(stack),
  );
  const advanced = dag.store(top, cursorField, dag.select(fits, next, dag.int(types.i32, 0)), offsetField);
  return {
    results: [address],
    chain: dag.store(advanced, list, dag.select(fits, stack, dag.offset(aligned(stack), size)), pointerField),
  };
}
