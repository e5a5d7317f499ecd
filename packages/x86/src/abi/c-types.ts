// How the System V ABIs of x86-64 and i386 pass C's values, in terms of the IR.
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

type InSystemV = Exclude<CPassing, "reference">;

const WORD = 8;
const ARGUMENT_REGISTERS = { integer: 6, sse: 8 };

const isLongDouble = (type: Type): boolean => type === types.x86_fp80;
const usesSse = (type: Type): boolean => type.kind === "vector" || (type.kind === "float" && !isLongDouble(type));

function leavesOf(type: Type, offset: number, layout: DataLayout): { type: Type; offset: number }[] {
  if (!isAggregate(type)) return [{ type, offset }];
  return Array.from({ length: elementCount(type) }, (_, i) => {
    const member = elementType(type, i)!;
    return leavesOf(
      member,
      offset + (type.kind === "struct" ? layout.fieldOffsets(type)[i] : i * layout.sizeOf(member)),
      layout,
    );
  }).flat();
}

function classifyAggregate(type: Type, layout: DataLayout, isResult: boolean): InSystemV {
  const size = layout.sizeOf(type);
  if (size > 2 * WORD) return "memory";
  const leaves = leavesOf(type, 0, layout);
  if (leaves.some((leaf) => leaf.offset % layout.alignOf(leaf.type) !== 0)) return "memory";
  const wide = leaves.find((leaf) => layout.sizeOf(leaf.type) > WORD && leaf.type.kind !== "int")?.type;
  if (wide !== undefined) return isLongDouble(wide) && !isResult ? "memory" : [wide];
  return Array.from({ length: Math.ceil(size / WORD) }, (_, word) => {
    const inside = leaves.filter(
      (leaf) => leaf.offset < (word + 1) * WORD && leaf.offset + layout.sizeOf(leaf.type) > word * WORD,
    );
    // Whatever floats a word holds, it travels in the low half of an SSE register, as a double does.
    return inside.every((leaf) => usesSse(leaf.type)) ? types.double : types.i64;
  });
}

/** A struct of up to two words takes a register for each, if enough are left. */
export const classifyForX86_64: CClassifier = (layout, result, parameters) => {
  const returned = isAggregate(result) ? classifyAggregate(result, layout, true) : "direct";
  const left = { ...ARGUMENT_REGISTERS, integer: ARGUMENT_REGISTERS.integer - (returned === "memory" ? 1 : 0) };
  const passings = parameters.map((type): InSystemV => {
    const passing = isAggregate(type) ? classifyAggregate(type, layout, false) : "direct";
    if (passing === "memory" || isLongDouble(type)) return passing;
    const parts = passing !== "direct" ? passing : type === types.i128 ? [types.i64, types.i64] : [type];
    const sse = parts.filter(usesSse).length;
    // A value that does not fit in the remaining registers goes to the stack whole.
    if (sse > left.sse || parts.length - sse > left.integer) return passing === "direct" ? passing : "memory";
    left.sse -= sse;
    left.integer -= parts.length - sse;
    return passing;
  });
  return { result: returned, parameters: passings };
};

/** Every struct is in memory. */
export const classifyForI386: CClassifier = (_, result, parameters) => {
  const passing = (type: Type): CPassing => (isAggregate(type) ? "memory" : "direct");
  return { result: passing(result), parameters: parameters.map(passing) };
};
