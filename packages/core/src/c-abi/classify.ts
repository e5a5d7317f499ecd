// How the System V ABIs of x86-64 and i386 pass C's values, in terms of the IR. LLVM's IR leaves this to the front end:
// a struct becomes one or two scalars, or a pointer with `byval` or `sret`.
import { unsupported } from "../diagnostics.ts";
import type { DataLayout } from "../ir/data-layout.ts";
import { elementCount, elementType, type Type, types } from "../ir/type.ts";

/** How one value travels: as itself, as a scalar for each eight bytes, or in memory. */
export type Passing = "direct" | "memory" | readonly Type[];

/** The passing of a function's result and parameters. */
export interface Classification {
  readonly result: Passing;
  readonly parameters: readonly Passing[];
}

const WORD = 8;
const ARGUMENT_REGISTERS = { integer: 6, sse: 8 };

const isAggregate = ({ kind }: Type): boolean => kind === "struct" || kind === "array";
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

function classifyAggregate(type: Type, layout: DataLayout, isResult: boolean): Passing {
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

function classifyForX86_64(result: Type, parameters: readonly Type[], layout: DataLayout): Classification {
  const returned = isAggregate(result) ? classifyAggregate(result, layout, true) : "direct";
  const left = { ...ARGUMENT_REGISTERS, integer: ARGUMENT_REGISTERS.integer - (returned === "memory" ? 1 : 0) };
  const passings = parameters.map((type): Passing => {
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
}

/** How a C function with these types is called on the machine of `triple`. */
export function classify(
  triple: string,
  layout: DataLayout,
  result: Type,
  parameters: readonly Type[],
): Classification {
  if (triple.startsWith("x86_64-")) return classifyForX86_64(result, parameters, layout);
  if (!/^i[3-6]86-/.test(triple)) throw unsupported(`lowering a C signature for ${triple}`);
  const passing = (type: Type): Passing => (isAggregate(type) ? "memory" : "direct");
  return { result: passing(result), parameters: parameters.map(passing) };
}
