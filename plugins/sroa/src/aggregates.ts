// Loads and stores of whole structs and arrays, done member by member so that each is a scalar access.
import {
  Builder,
  constants,
  type DataLayout,
  elementCount,
  elementType,
  Flag,
  isAggregate,
  type LoadInstruction,
  type StoreInstruction,
  type Type,
  type Value,
} from "@ordo/core";
import { alignAt } from "./rewrite.ts";

const MAX_AGGREGATE_BYTES = 1024;

interface Member {
  readonly path: readonly number[];
  readonly offset: number;
  readonly type: Type;
}

function scalarMembers(member: Member, layout: DataLayout): Member[] {
  const { path, offset, type } = member;
  if (!isAggregate(type)) return [member];
  return Array.from({ length: layout.sizeOf(type) === 0 ? 0 : elementCount(type) }, (_, index) => {
    const element = elementType(type, index)!;
    const inner = type.kind === "struct" ? layout.fieldOffsets(type)[index] : index * layout.sizeOf(element);
    return scalarMembers({ path: [...path, index], offset: offset + inner, type: element }, layout);
  }).flat();
}

/** Splits an access of an aggregate, unless it is very large. Returns whether it did. */
export function splitAggregateAccess(access: LoadInstruction | StoreInstruction, layout: DataLayout): boolean {
  if (layout.sizeOf(access.accessType) > MAX_AGGREGATE_BYTES) return false;
  const builder = new Builder(access);
  let loaded: Value = constants.poison(access.accessType);
  for (const { path, offset, type } of scalarMembers({ path: [], offset: 0, type: access.accessType }, layout)) {
    const pointer = builder.offset(access.pointer, offset, Flag.InBounds);
    const options = { align: alignAt(access.align, offset) };
    if (access.kind === "store") builder.store(builder.extractValue(access.value, path), pointer, options);
    else loaded = builder.insertValue(loaded, builder.load(type, pointer, options), path);
  }
  if (access.kind === "load") access.replaceAllUsesWith(loaded);
  access.erase();
  return true;
}
