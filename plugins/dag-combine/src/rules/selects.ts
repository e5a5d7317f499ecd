/** Selects. One between bits is logic, and one between neighbouring constants is arithmetic on the condition. */
const overConstants = Object.fromEntries(
  ["add", "and", "or", "xor", "shl", "lshr"].map((operation) => [
    `${operation}-of-selected-constants`,
    `${operation}(oneUse(select(c, C1, C2)), C3) => select(c, ${operation}(C1, C3), ${operation}(C2, C3))`,
  ]),
);

export const selects = {
  "select-on-not": "select(not(c), x, y) => select(c, y, x)",
  "select-as-and": "select(c, x, false) => and(c, x) if notPoison(x)",
  "select-as-or": "select(c, true, x) => or(c, x) if notPoison(x)",
  "select-as-and-not": "select(c, false, x) => and(not(c), x) if notPoison(x)",
  "select-as-or-not": "select(c, x, true) => or(not(c), x) if notPoison(x)",
  "select-as-zext": "select(c, 1, 0) => zext(c)",
  "select-as-sext": "select(c, -1, 0) => sext(c)",
  "select-as-zext-not": "select(c, 0, 1) => zext(not(c))",
  "select-as-sext-not": "select(c, 0, -1) => sext(not(c))",
  "select-next-constant": "select(c, C1, C2) => add(zext(c), C2) if C1 == C2 + 1",
  "select-previous-constant":
    "select(oneUse(icmp(P, x, y)), C1, C2) => add(zext(icmp(inverse(P), x, y)), C1) if C2 == C1 + 1",
  "add-scaled-choice":
    "add(x, oneUse(select(c, C1, C2))) => add(add(x, shl(zext(c), log2(C1 - C2))), C2) if C1 - C2 == 4 || C1 - C2 == 8",
  "add-scaled-opposite":
    "add(x, oneUse(select(oneUse(icmp(P, y, z)), C1, C2))) => add(add(x, shl(zext(icmp(inverse(P), y, z)), log2(C2 - C1))), C1) if C2 - C1 == 4 || C2 - C1 == 8",
  "select-of-bits": "select(c, zext(x:i1), zext(y)) => zext(select(c, x, y))",
  "select-of-bit-or-constant": "select(c, zext(x:i1), C) => zext(select(c, x, C == 1)) if C <= 1",
  "select-of-constant-or-bit": "select(c, C, zext(y:i1)) => zext(select(c, C == 1, y)) if C <= 1",
  "select-small-word-or-zero": "select(c, x, 0) => zext(and(c, trunc.nuw(x))) if highest(x) <= 1 && notPoison(x)",
  "select-increment": "select(c @ carry(a, b, d), oneUse(add(x, 1)), x) => add(x, zext(c))",
  "select-decrement": "select(c @ borrow(a, b, d), oneUse(add(x, -1)), x) => sub(x, zext(c))",
  "select-twice-if-true": "select(c, select(c, x, y), z) => select(c, x, z)",
  "select-twice-if-false": "select(c, x, select(c, y, z)) => select(c, x, z)",
  "select-equal": "select(eq(x, y), x, y) => y",
  "select-unequal": "select(ne(x, y), x, y) => x",
  "select-if-negative": "select(oneUse(slt(x, 0)), y, 0) => and(ashr(x, width(x) - 1), y) if notPoison(y)",
  "select-unless-positive": "select(oneUse(sgt(x, -1)), 0, y) => and(ashr(x, width(x) - 1), y) if notPoison(y)",
  ...overConstants,
  "trunc-of-selected-constants": "trunc(select(c, C1, C2)) => select(c, trunc(C1), trunc(C2))",
  "zext-of-selected-constants": "zext(oneUse(select(c, C1, C2))) => select(c, zext(C1), zext(C2))",
  "compare-of-selected-constants": "icmp(P, select(c, C1, C2), C3) => select(c, icmp(P, C1, C3), icmp(P, C2, C3))",
};
