// How AAPCS64 passes C's values, in terms of the IR.
import {
  type CClassifier,
  type CPassing,
  type DataLayout,
  elementCount,
  elementType,
  isAggregate,
  type Type,
  types,
} from "@ordo/core";

const MOST_MEMBERS = 4;

function leavesOf(type: Type): Type[] {
  return isAggregate(type)
    ? Array.from({ length: elementCount(type) }, (_, i) => leavesOf(elementType(type, i)!)).flat()
    : [type];
}

/** Up to four floats of one type, or vectors of one size, go in a vector register each. */
function homogeneousArray(type: Type, layout: DataLayout): Type | undefined {
  const leaves = layout.sizeOf(type) > 16 * MOST_MEMBERS ? [] : leavesOf(type);
  if (leaves.length === 0 || leaves.length > MOST_MEMBERS) return undefined;
  const [first] = leaves;
  const size = layout.sizeOf(first);
  const isAlike = (leaf: Type): boolean => leaf.kind === first.kind && layout.sizeOf(leaf) === size;
  const hasRegister = first.kind === "float" || (first.kind === "vector" && (size === 8 || size === 16));
  return hasRegister && leaves.every(isAlike) ? types.array(first, leaves.length) : undefined;
}

function classify(type: Type, layout: DataLayout): CPassing {
  if (!isAggregate(type) && type.kind !== "vector") return "direct";
  const size = layout.sizeOf(type);
  if (type.kind === "vector") return size > 16 ? "reference" : size >= 8 ? "direct" : [types.i32];
  const members = homogeneousArray(type, layout);
  if (members !== undefined) return [members];
  if (size > 16) return "reference";
  if (size <= 8) return size === 0 ? [] : [types.i64];
  return [layout.alignOf(type) === 16 ? types.i128 : types.array(types.i64, 2)];
}

/** Any other struct of up to 16 bytes goes in general registers, and a larger one by the address of a copy. */
export const classifyC: CClassifier = (layout, result, parameters) => ({
  result: result.kind === "vector" && layout.sizeOf(result) <= 16 ? "direct" : classify(result, layout),
  parameters: parameters.map((type) => classify(type, layout)),
});
