// `llvm.masked.*`. Unless the machine has the access, each lane is loaded or stored under a branch of its own.
import { Builder, type CallInstruction, constants, elementCount, types, type Value } from "@ordo/core";
import { splitBlock } from "@ordo/transform";
import type { LegalityTable } from "../description/table.ts";

const LOADS = new Set(["masked.load", "masked.gather", "masked.expandload"]);
const STORES = new Set(["masked.store", "masked.scatter", "masked.compressstore"]);

/** Whether the call is one of them. */
export const isMaskedAccess = ({ intrinsic }: CallInstruction): boolean =>
  LOADS.has(intrinsic) || STORES.has(intrinsic);

/** Leaves the call to the machine, in whole registers, if that has such accesses. False if it has none. */
export function keepMaskedAccess(call: CallInstruction, table: LegalityTable): boolean {
  const isLoad = call.intrinsic === "masked.load";
  if (!isLoad && call.intrinsic !== "masked.store") return false;
  const last = call.argumentCount - 1;
  const [pointer, mask, vector] = (isLoad ? [0, last - 1, last] : [1, last, 0]).map((i) => call.operand(i));
  const length = elementCount(vector.type);
  const piece = table.vectorOf(vector.type.scalar, length);
  if (piece === undefined || pointer.type !== types.ptr || !table.description.hasMaskedAccess?.(piece)) return false;
  if (piece === vector.type) return true;

  const builder = new Builder(call);
  const lanes = (count: number, lane: (i: number) => number): number[] =>
    Array.from({ length: count }, (_, i) => lane(i));
  let result = vector;
  for (let first = 0; first < length; first += piece.length) {
    // The lanes past the end come from zeros, so the mask leaves them out.
    const taken = lanes(piece.length, (i) => Math.min(first + i, length));
    const [active, values] = [mask, vector].map((whole) => builder.shuffle(whole, constants.zero(whole.type), taken));
    const address = builder.gep(piece.element, pointer, [constants.int(types.i32, first)]);
    const args = isLoad ? [address, active, values] : [values, address, active];
    const access = builder.intrinsic(call.intrinsic, args, isLoad ? piece : types.void, [piece, types.ptr]);
    if (!isLoad) continue;
    const isHere = (i: number): boolean => i >= first && i < first + piece.length;
    const placed = builder.shuffle(
      access,
      access,
      lanes(length, (i) => (isHere(i) ? i - first : -1)),
    );
    result = builder.shuffle(
      result,
      placed,
      lanes(length, (i) => (isHere(i) ? length + i : i)),
    );
  }
  if (isLoad) call.replaceWith(result);
  else call.erase();
  return true;
}

/** Replaces the call. Older IR has an alignment before the mask, which is ignored. */
export function expandMaskedAccess(call: CallInstruction): void {
  const isLoad = LOADS.has(call.intrinsic);
  const isPacked = call.intrinsic === "masked.expandload" || call.intrinsic === "masked.compressstore";
  const last = call.argumentCount - 1;
  const mask = call.operand(isLoad ? last - 1 : last);
  let pointer = call.operand(isLoad ? 0 : 1);
  const vector = call.operand(isLoad ? last : 0);
  const element = vector.type.scalar;
  const builder = new Builder(call);
  // A phi of the whole vector after each lane would be quadratic where a vector is its lanes.
  const lanes: Value[] = [];
  for (let i = 0; i < elementCount(mask.type); i++) {
    const isActive = builder.extractElement(mask, i);
    const address: Value = pointer.type.kind === "vector" ? builder.extractElement(pointer, i) : pointer;
    if (pointer.type.kind !== "vector")
      pointer = builder.gep(element, pointer, [isPacked ? builder.cast("zext", isActive, types.i32) : 1]);
    const given = builder.extractElement(vector, i);
    const before = call.block;
    const after = splitBlock(call);
    const active = before.function.addBlock("lane", after);
    before.terminator.erase();
    builder.moveTo(before).condBr(isActive, active, after);
    builder.moveTo(active);
    const loaded = isLoad ? builder.load(element, address, { align: 1 }) : undefined;
    if (loaded === undefined) builder.store(given, address, { align: 1 });
    builder.br(after);
    builder.moveTo(call);
    if (loaded !== undefined)
      lanes.push(
        builder.phi(element, [
          [given, before],
          [loaded, active],
        ]),
      );
  }
  if (isLoad) call.replaceWith(lanes.reduce((whole, lane, i) => builder.insertElement(whole, lane, i), vector));
  else call.erase();
}
