export { unboxed } from "./boxing.ts";
export {
  classifyFloat,
  convertFloat,
  floatFromInteger,
  floatFromNumber,
  floatInfinity,
  floatLayouts,
  floatNaN,
  floatToInteger,
  floatToIntegerSaturating,
  floatToNumber,
  isFloatNaN,
} from "./float-formats.ts";
export {
  compareFloats,
  evaluateFloat,
  evaluateFloatIntrinsic,
  isFloatIntrinsic,
  isInFloatClasses,
  negateFloat,
} from "./floats.ts";
export { evaluateIntegerIntrinsic, isIntegerIntrinsic } from "./integer-intrinsics.ts";
export * from "./integer-range.ts";
export {
  allOnes,
  bitLength,
  compareIntegers,
  evaluateInteger,
  exactLog2,
  inverseOfOdd,
  isInexact,
  populationCount,
  signBit,
  trailingZeros,
  wrapsSigned,
  wrapsUnsigned,
} from "./integers.ts";
export * from "./known-bits.ts";
export * from "./known-bits-operations.ts";
