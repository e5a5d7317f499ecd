// Loads, stores and block transfers, each by itself. What one access means for another is for passes that know aliasing.
import { underlyingObject } from "@ordo/analysis";
import {
  Builder,
  type CallInstruction,
  type CastInstruction,
  constants,
  type Instruction,
  isZero,
  type LoadInstruction,
  type StoreInstruction,
  types,
  type Value,
} from "@ordo/core";
import type { Combiner } from "./combiner.ts";

const MAX_SCAN = 16;

/** Metadata that describes the access, whatever type it has. */
const ACCESS_METADATA = new Set([
  "tbaa",
  "alias.scope",
  "noalias",
  "nontemporal",
  "invariant.load",
  "llvm.access.group",
]);

function copyAccessMetadata<T extends Instruction>(to: T, from: Instruction): T {
  if (from.attachments.length > 0) to.attachments = from.attachments.filter(({ name }) => ACCESS_METADATA.has(name));
  return to;
}

/** Whether a type fills its bytes, so that memory can be read or written as it in place of another such type. */
function fillsBytes({ type }: Value): boolean {
  return type.scalar.kind === "pointer" || type.scalar.bits % 8 === 0;
}

/** Loads a value as the type that its only user casts it to. */
export function loadAsCast(cast: CastInstruction): Value | undefined {
  const load = cast.source;
  if (load.kind !== "load" || !load.hasOneUse || !load.isSimple || !fillsBytes(load) || !fillsBytes(cast))
    return undefined;
  return copyAccessMetadata(new Builder(load).load(cast.type, load.pointer, { align: load.align }), load);
}

/** Whether `last` runs each time that `first` has, as far as a short look shows. */
function alwaysFollows(last: Instruction, first: Value): boolean {
  let at = last.previous;
  for (let steps = 0; at !== null && at !== first && steps < MAX_SCAN; steps++, at = at.previous) {
    if (at.mayThrow || !at.willReturn || (at.kind === "load" && at.isVolatile)) return false;
  }
  return at === first;
}

/** A pointer that is loaded from was not chosen to be null. That may decide the condition for its other users too. */
export function loadFromChoice(load: LoadInstruction, combiner: Combiner): Value | undefined {
  const { pointer } = load;
  if (pointer.kind !== "select" || (pointer.ifTrue.kind !== "null" && pointer.ifFalse.kind !== "null"))
    return undefined;
  if (!load.isSimple || pointer.type !== types.ptr || load.function.hasAttribute("null_pointer_is_valid"))
    return undefined;
  const { condition, ifTrue, ifFalse } = pointer;
  const holds = ifFalse.kind === "null";
  if (condition.isInstruction() && alwaysFollows(load, condition)) {
    for (const { user, index } of condition.uses) combiner.update(user, index, constants.bool(holds));
  }
  return combiner.update(load, 0, holds ? ifTrue : ifFalse);
}

/** Stores a value as it was before a cast, and drops a store of nothing in particular. */
export function combineStore(store: StoreInstruction, combiner: Combiner): Value | undefined {
  const { value } = store;
  if (!store.isSimple) return undefined;
  if (
    value.kind === "poison" ||
    (value.kind === "load" && value.isSimple && value.pointer === store.pointer && value.next === store)
  )
    return combiner.erase(store);
  if (value.kind !== "bitcast" || !fillsBytes(value) || !fillsBytes(value.source)) return undefined;
  const { align } = store;
  store.align = align;
  return combiner.update(store, 0, value.source);
}

function isConstantMemory(pointer: Value): boolean {
  const object = underlyingObject(pointer);
  return object.kind === "variable" && object.isReadOnly;
}

/** Drops a `memcpy`, `memmove` or `memset` that does nothing, and makes one of a word a load and a store. */
export function combineTransfer(call: CallInstruction, combiner: Combiner): Value | undefined {
  const target = call.operand(0);
  const source = call.operand(1);
  const length = call.operand(2);
  if (!isZero(call.operand(3))) return undefined;
  if (isZero(length) || source === target) return combiner.erase(call);
  const size = length.kind === "int" ? length.small : 0;
  if (size !== 1 && size !== 2 && size !== 4 && size !== 8) {
    if (call.intrinsic !== "memmove" || !isConstantMemory(source)) return undefined;
    call.setCallee(
      call.function.module.declareIntrinsic("memcpy", [target.type, source.type, length.type], call.functionType),
    );
    return call;
  }
  const { builder, facts } = combiner;
  const type = types.int(size * 8);
  const alignOf = (index: number): number =>
    Math.max(call.attributes.parameter(index).number("align"), facts.alignment(call.operand(index)));
  let value: Value;
  if (call.intrinsic !== "memset") value = copyAccessMetadata(builder.load(type, source, { align: alignOf(1) }), call);
  else if (source.kind === "int") value = constants.int(type, source.value * 0x0101010101010101n);
  else return undefined;
  combiner.editor.revisit(copyAccessMetadata(builder.store(value, target, { align: alignOf(0) }), call));
  return combiner.erase(call);
}
