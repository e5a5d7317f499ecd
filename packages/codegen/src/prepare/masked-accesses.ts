// `llvm.masked.*`: each lane is loaded or stored under a branch of its own.
import { Builder, type CallInstruction, elementCount, types, type Value } from "@ordo/core";
import { splitBlock } from "@ordo/transform";
import type { LegalityTable } from "../description/table.ts";

const LOADS = new Set(["masked.load", "masked.gather", "masked.expandload"]);
const STORES = new Set(["masked.store", "masked.scatter", "masked.compressstore"]);

/** Whether the call is one of them. */
export const isMaskedAccess = ({ intrinsic }: CallInstruction): boolean =>
  LOADS.has(intrinsic) || STORES.has(intrinsic);

/** Whether the machine does the access by itself. */
export function isLegalMaskedAccess(call: CallInstruction, table: LegalityTable): boolean {
  const isLoad = call.intrinsic === "masked.load";
  if (!isLoad && call.intrinsic !== "masked.store") return false;
  const { type } = isLoad ? call : call.operand(0);
  const isOrdinary = call.operand(isLoad ? 0 : 1).type === types.ptr;
  return isOrdinary && table.isLegalType(type) && (table.description.hasMaskedAccess?.(type) ?? false);
}

/** Replaces the call. Older IR has an alignment before the mask, which is ignored. */
export function expandMaskedAccess(call: CallInstruction): void {
  const isLoad = LOADS.has(call.intrinsic);
  const isPacked = call.intrinsic === "masked.expandload" || call.intrinsic === "masked.compressstore";
  const last = call.argumentCount - 1;
  const mask = call.operand(isLoad ? last - 1 : last);
  let pointer = call.operand(isLoad ? 0 : 1);
  let vector = call.operand(isLoad ? last : 0);
  const element = vector.type.scalar;
  const builder = new Builder(call);
  for (let i = 0; i < elementCount(mask.type); i++) {
    const isActive = builder.extractElement(mask, i);
    const address: Value = pointer.type.kind === "vector" ? builder.extractElement(pointer, i) : pointer;
    if (pointer.type.kind !== "vector")
      pointer = builder.gep(element, pointer, [isPacked ? builder.cast("zext", isActive, types.i32) : 1]);
    const before = call.block;
    const after = splitBlock(call);
    const active = before.function.addBlock("lane", after);
    before.terminator.erase();
    builder.moveTo(before).condBr(isActive, active, after);
    builder.moveTo(active);
    const loaded = isLoad ? builder.insertElement(vector, builder.load(element, address, { align: 1 }), i) : undefined;
    if (loaded === undefined) builder.store(builder.extractElement(vector, i), address, { align: 1 });
    builder.br(after);
    builder.moveTo(call);
    if (loaded !== undefined)
      vector = builder.phi(vector.type, [
        [vector, before],
        [loaded, active],
      ]);
  }
  if (isLoad) call.replaceWith(vector);
  else call.erase();
}
