export { decomposeGep, type GepParts, isGep, stripConstantOffsets } from "./address.ts";
export { AttributeList, AttributeSet, type AttributeValue, MemoryEffect } from "./attributes.ts";
export type { Block } from "./block.ts";
export { Builder } from "./builder.ts";
export { isTailConvention } from "./calling-conventions.ts";
export {
  type BlockAddress,
  type Constant,
  constantElement,
  constantParts,
  constants,
  type ExpressionConstant,
  type ExpressionOpcode,
  type ExpressionOptions,
  type InlineAssembly,
  type IntConstant,
  isZero,
  splatOf,
} from "./constant.ts";
export { DataLayout } from "./data-layout.ts";
export { type DominatorTree, dominators, reversePostorder } from "./dominators.ts";
export { Argument, type IrFunction } from "./function.ts";
export { type Comdat, type Global, type GlobalAlias, type GlobalVariable, LINKAGES, type Linkage } from "./global.ts";
export type * from "./instruction-kinds.ts";
export { nameWithOverloads } from "./intrinsics.ts";
export { type Attachment, type Metadata, type MetadataLiteral, MetadataNode } from "./metadata.ts";
export { Module } from "./module.ts";
export { escapeBytes, nameFromBytes, nameToBytes, quoteName } from "./names.ts";
export type { AccessOptions, CallOptions } from "./new-instruction.ts";
export {
  ATOMIC_OPERATIONS,
  ATOMIC_ORDERINGS,
  type AtomicOperation,
  type AtomicOrdering,
  type BinaryOpcode,
  type CastOpcode,
  FLOAT_PREDICATES,
  Flag,
  FloatOutcome,
  type FloatPredicate,
  floatPredicates,
  type IntBinaryOpcode,
  type IntPredicate,
  intPredicates,
  isBinaryOpcode,
  isCastOpcode,
} from "./opcodes.ts";
export { constantOf, type Literal, type Operand } from "./operands.ts";
export { BlockMap, BlockSet, ValueMap, ValueSet } from "./tables.ts";
export {
  type ArrayType,
  elementCount,
  elementType,
  type FloatType,
  type FloatTypeName,
  type FunctionType,
  holdsFloats,
  type IntType,
  isAggregate,
  isSized,
  type StructType,
  type Type,
  types,
  type VectorType,
} from "./type.ts";
export type { LocalValue, Use, Value } from "./value.ts";
