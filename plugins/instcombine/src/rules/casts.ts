// Changes of width. A chain of them becomes one, or a mask.
import { defineRules, type RuleSet } from "@ordo/core";

// biome-ignore format: a table, with one rule on each line
export const casts: RuleSet = defineRules({
  "zext-twice": "zext(zext.nneg?(x)) => zext.nneg?(x)",
  "sext-twice": "sext(sext(x)) => sext(x)",
  "sext-of-zext": "sext(zext.nneg?(x)) => zext.nneg?(x)",
  "non-negative-zext-of-sext": "zext.nneg(sext(x)) => zext.nneg(x)",
  "trunc-twice": "trunc.nuw?.nsw?(trunc.nuw?.nsw?(x)) => trunc.nuw?.nsw?(x)",
  "trunc-within-zext": "trunc(zext(x)) => zext(x)",
  "trunc-within-sext": "trunc(sext(x)) => sext(x)",
  "trunc-past-zext": "trunc(zext(x)) => trunc(x)",
  "trunc-past-sext": "trunc(sext(x)) => trunc(x)",
  "sext-of-non-negative": "sext(x) => zext.nneg(x) if nonNegative(x)",
  "zext-of-lossless-trunc": "zext(trunc.nuw(x)) => zext(x)",
  "zext-within-lossless-trunc": "zext(trunc.nuw(x)) => trunc.nuw(x)",
  "sext-of-lossless-trunc": "sext(trunc.nsw(x)) => sext(x)",
  "sext-within-lossless-trunc": "sext(trunc.nsw(x)) => trunc.nsw(x)",
  "zext-of-trunc": "zext(t @ oneUse(trunc(x))) => and(x, lowBits(width(t)))",
  "zext-of-masked-trunc": "zext(oneUse(and(trunc(x), C))) => and(x, zext(C))",
  "zext-of-sign-test": "zext(oneUse(slt(x, 0))) => lshr(x, width(x) - 1)",
  "sext-of-sign-test": "sext(oneUse(slt(x, 0))) => ashr(x, width(x) - 1)",
  "zext-of-bit-test": "zext(ne(x, 0)) => x if allZero(x, -2)",
  "zext-of-masked-bit-test": "zext(oneUse(ne(m @ and(x, C), 0))) => lshr(m, log2(C)) if powerOfTwo(C)",
  "trunc-of-sign-extended-shift": "trunc(oneUse(lshr(sext(x), C))) => ashr(x, trunc(C)) if C < width(x) && C <= width(C) - width(x)",
  "trunc-of-sign-bit": "trunc(lshr(x, width(x) - 1)):i1 => slt(x, 0)",
  "trunc-of-high-part": "trunc(lshr(zext(x), C)) => lshr(x, trunc(C)) if C < width(x)",
});
