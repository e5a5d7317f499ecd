// Shifts and rotations. Two shifts by constants become one, with a mask if bits were lost between them.
import { defineRules, type RuleSet } from "@ordo/core";

// biome-ignore format: a table, with one rule on each line
export const shifts: RuleSet = defineRules({
  "shl-twice": "shl.nuw?.nsw?(shl.nuw?.nsw?(x, C1), C2) => shl.nuw?.nsw?(x, C1 + C2) if C1 < width(x) && C2 < width(x) - C1",
  "lshr-twice": "lshr.exact?(lshr.exact?(x, C1), C2) => lshr.exact?(x, C1 + C2) if C1 < width(x) && C2 < width(x) - C1",
  "ashr-twice": "ashr.exact?(ashr.exact?(x, C1), C2) => ashr.exact?(x, C1 + C2) if C1 < width(x) && C2 < width(x) - C1",
  "ashr-twice-to-sign": "ashr(ashr(x, C1), C2) => ashr(x, width(x) - 1) if C1 < width(x) && C2 >= width(x) - C1",
  "sign-of-ashr": "lshr(ashr(x, y), width(x) - 1) => lshr(x, width(x) - 1)",
  "ashr-of-non-negative": "ashr.exact?(x, y) => lshr.exact?(x, y) if nonNegative(x)",

  "shl-of-exact-lshr-further": "shl(lshr.exact(x, C1), C2) => shl(x, C2 - C1) if C1 < C2",
  "shl-of-exact-lshr-less": "shl(lshr.exact(x, C1), C2) => lshr.exact(x, C1 - C2) if C1 > C2",
  "shl-of-exact-ashr-further": "shl(ashr.exact(x, C1), C2) => shl(x, C2 - C1) if C1 < C2",
  "shl-of-exact-ashr-less": "shl(ashr.exact(x, C1), C2) => ashr.exact(x, C1 - C2) if C1 > C2",
  "clear-low-bits": "shl(lshr(x, C), C) => and(x, -1 << C)",
  "clear-low-bits-signed": "shl(ashr(x, C), C) => and(x, -1 << C)",
  "field-in-place": "shl(oneUse(and(lshr(x, C1), C2)), C1) => and(x, C2 << C1)",
  "clear-high-bits": "lshr(shl(x, C), C) => and(x, -1 >> C)",
  "lshr-of-lossless-shl-further": "lshr(shl.nuw(x, C1), C2) => lshr(x, C2 - C1) if C1 < C2",
  "lshr-of-lossless-shl-less": "lshr(shl.nuw(x, C1), C2) => shl.nuw(x, C1 - C2) if C1 > C2",
  "ashr-of-lossless-shl-further": "ashr(shl.nsw(x, C1), C2) => ashr(x, C2 - C1) if C1 < C2",
  "ashr-of-lossless-shl-less": "ashr(shl.nsw(x, C1), C2) => shl.nsw(x, C1 - C2) if C1 > C2",
  "sign-extend-by-shifts": "ashr(shl(zext(x), C), C):T => sext(x) if C == width(C) - width(x)",
  "shl-of-multiple-nsw": "shl.nsw(oneUse(mul.nsw(x, C1)), C2) => mul.nsw(x, C1 << C2) if ashr(C1 << C2, C2) == C1",
  "shl-of-multiple": "shl(oneUse(mul(x, C1)), C2) => mul(x, C1 << C2)",
  "shl-of-shifted-constant": "shl(shl(C1, x), C2) => shl(C1 << C2, x)",
  "lshr-of-masked": "lshr(oneUse(and(x, C1)), C2) => and(lshr(x, C2), C1 >> C2)",
  "lshr-of-high-part": "lshr(or(shl.nuw(x, C), y), C) => x if allZero(y, -1 << C)",

  "funnel-by-constants": "or(oneUse(shl(x, C1)), oneUse(lshr(x, C2))) => fshl(x, x, C1) if C1 < width(x) && C2 == width(x) - C1",
  "rotate-left": "or(oneUse(shl(x, n)), oneUse(lshr(x, sub(width(x), n)))) => fshl(x, x, n)",
  "rotate-right": "or(oneUse(lshr(x, n)), oneUse(shl(x, sub(width(x), n)))) => fshr(x, x, n)",
  "rotate-left-masked": "or(shl(x, and(n, C)), lshr(x, and(neg(n), C))) => fshl(x, x, n) if C == width(x) - 1 && isMask(C)",
  "rotate-right-masked": "or(lshr(x, and(n, C)), shl(x, and(neg(n), C))) => fshr(x, x, n) if C == width(x) - 1 && isMask(C)",
  "rotate-left-half-masked": "or(shl(x, n), lshr(x, and(neg(n), C))) => fshl(x, x, n) if C == width(x) - 1 && isMask(C)",
  "rotate-right-half-masked": "or(lshr(x, n), shl(x, and(neg(n), C))) => fshr(x, x, n) if C == width(x) - 1 && isMask(C)",
  "rotate-left-widened": "or(shl(x, m @ zext(n)), lshr(x, zext(sub(C, n)))) => fshl(x, x, m) if C == width(x) && width(n) >= 8 && width(x) <= 128",
  "rotate-right-widened": "or(lshr(x, m @ zext(n)), shl(x, zext(sub(C, n)))) => fshr(x, x, m) if C == width(x) && width(n) >= 8 && width(x) <= 128",
  "funnel-left-by-zero": "fshl(x, y, 0) => x",
  "funnel-right-by-zero": "fshr(x, y, 0) => y",
  "funnel-right-by-constant": "fshr(x, y, C) => fshl(x, y, width(x) - C) if C != 0 && C < width(x)",
});
