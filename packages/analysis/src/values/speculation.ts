// Whether an instruction may run where the program would not have run it.
import { type DataLayout, type Instruction, isSized, stripConstantOffsets, type Value } from "@ordo/core";
import { annotatedNumber } from "./annotations.ts";
import { constantInteger } from "./patterns.ts";

/** How many bytes from the start of an object can be read anywhere in the function, and how they are aligned. */
export function readableExtent(base: Value, layout: DataLayout): readonly [size: number, align: number] {
  switch (base.kind) {
    case "alloca":
      return base.isStatic && base.count.kind === "int"
        ? [layout.sizeOf(base.allocatedType) * base.count.small, base.align]
        : [0, 1];
    case "variable":
      if (base.linkage === "extern_weak" || !isSized(base.valueType)) return [0, 1];
      return [layout.storeSizeOf(base.valueType), base.align || layout.alignOf(base.valueType)];
    case "argument": {
      const copied = base.index < 0 ? undefined : (base.attributes.type("byval") ?? base.attributes.type("sret"));
      const size = Math.max(annotatedNumber(base, "dereferenceable"), copied ? layout.storeSizeOf(copied) : 0);
      return [size, annotatedNumber(base, "align") || 1];
    }
    default:
      return [0, 1];
  }
}

/** Whether `size` bytes at `pointer` can be read anywhere in the function without a fault, and are so aligned. */
export function isDereferenceable(pointer: Value, size: number, align: number, layout: DataLayout): boolean {
  const { base, offset } = stripConstantOffsets(pointer, layout);
  const [extent, baseAlign] = readableExtent(base, layout);
  return offset >= 0 && offset + size <= extent && baseAlign >= align && offset % align === 0;
}

/**
 * Whether an instruction has no effect and cannot fault, wherever its operands are available. It may still give
 * poison there, and a load may see other contents; `prepareToSpeculate` drops the promises that would not hold.
 */
export function isSafeToSpeculate(instruction: Instruction): boolean {
  switch (instruction.kind) {
    case "udiv":
    case "urem":
    case "sdiv":
    case "srem": {
      // What is known of a variable divisor holds only unless it is poison, and dividing by poison is undefined.
      const divisor = constantInteger(instruction.rhs);
      return divisor !== undefined && divisor.small !== 0 && (divisor.small !== -1 || instruction.kind[0] === "u");
    }
    case "load": {
      const layout = instruction.function.module.dataLayout;
      return (
        instruction.isSimple &&
        isDereferenceable(instruction.pointer, layout.storeSizeOf(instruction.type), instruction.align, layout)
      );
    }
    case "call":
      return instruction.hasAttribute("speculatable") && !instruction.hasSideEffects && !instruction.mayReadMemory;
    default:
      return instruction.isPure;
  }
}
