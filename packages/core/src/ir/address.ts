// What a `getelementptr` computes, in bytes: a base, a constant offset, and a sum of scaled indices.
import { unboxed } from "../arithmetic/boxing.ts";
import { type ExpressionConstant, splatOf } from "./constant.ts";
import type { DataLayout } from "./data-layout.ts";
import type { GepInstruction } from "./instruction-kinds.ts";
import type { ArrayType } from "./type.ts";
import type { Operands, Value } from "./value.ts";

/** An index, sign-extended or truncated to the width of a pointer, times a size. */
export interface ScaledIndex {
  readonly index: Value;
  readonly scale: number;
}

/** The address `base + offset + the sum of the terms`, wrapping at the width of a pointer. */
export interface GepParts {
  readonly base: Value;
  readonly offset: number;
  /** A constant index stands here too if adding it to `offset` would not be exact. */
  readonly terms: readonly ScaledIndex[];
}

interface LaidOutParts extends GepParts {
  readonly layout: DataLayout;
}

const NO_TERMS: readonly ScaledIndex[] = [];

/** Whether `value` is a `getelementptr`, as an instruction or as a constant expression. */
export function isGep(value: Value): value is GepInstruction | (ExpressionConstant & { opcode: "getelementptr" }) {
  return value.kind === "getelementptr" || (value.kind === "expression" && value.opcode === "getelementptr");
}

const wrapOffset = (offset: number, layout: DataLayout): number =>
  layout.pointerBits === 32 ? offset | 0 : unboxed(offset);

/** Splits a `getelementptr` into its base, its constant offset and its variable terms. */
export function decomposeGep(gep: GepInstruction | ExpressionConstant, layout: DataLayout): GepParts {
  if (gep.kind === "expression") return decompose(gep, layout);
  const known = (gep as Operands).addressParts as LaidOutParts | undefined;
  if (known?.layout === layout) return known;
  const parts = decompose(gep, layout);
  (gep as Operands).addressParts = parts;
  return parts;
}

function decompose(gep: GepInstruction | ExpressionConstant, layout: DataLayout): LaidOutParts {
  const isConstant = gep.kind === "expression";
  const count = isConstant ? gep.operands.length : gep.operandCount;
  let type = gep.sourceType;
  let offset = 0;
  let terms = NO_TERMS;
  for (let i = 1; i < count; i++) {
    const index = isConstant ? gep.operands[i] : gep.operand(i);
    const lane = index.kind === "aggregate" ? (splatOf(index) ?? index) : index;
    const small = lane.kind === "int" ? lane.small : Number.NaN;
    if (i > 1 && type.kind === "struct") {
      offset += layout.fieldOffsets(type)[small];
      type = type.fields[small];
      continue;
    }
    if (i > 1) type = (type as ArrayType).element;
    if (small === 0) continue;
    const scale = layout.sizeOf(type);
    const step = small * scale;
    if (Number.isSafeInteger(step) && Number.isSafeInteger(offset + step)) offset += step;
    else if (scale !== 0) terms = terms === NO_TERMS ? [{ index, scale }] : [...terms, { index, scale }];
  }
  return { base: isConstant ? gep.operands[0] : gep.operand(0), offset: wrapOffset(offset, layout), terms, layout };
}

const MAX_STRIPPED_GEPS = 64;

/** Follows a pointer back through `getelementptr`s with constant indices, adding up their offsets. */
export function stripConstantOffsets(pointer: Value, layout: DataLayout): { base: Value; offset: number } {
  let base = pointer;
  let offset = 0;
  // Unreachable code may hold a cycle of them.
  for (let steps = 0; steps < MAX_STRIPPED_GEPS && isGep(base) && base.type.kind === "pointer"; steps++) {
    const parts = decomposeGep(base, layout);
    if (parts.terms.length > 0 || !Number.isSafeInteger(offset + parts.offset)) break;
    offset = wrapOffset(offset + parts.offset, layout);
    base = parts.base;
  }
  return { base, offset };
}
