/** Compares: against zero where that is the same, and of the narrowest values that decide them. */
const equalities = Object.fromEntries(
  ["eq", "ne"].flatMap((is) => [
    [`${is}-of-xor`, `${is}(oneUse(xor(x, y)), 0) => ${is}(x, y)`],
    [`${is}-of-sub`, `${is}(oneUse(sub(x, y)), 0) => ${is}(x, y)`],
    [`${is}-of-add-constant`, `${is}(oneUse(add(x, C1)), C2) => ${is}(x, C2 - C1)`],
    [`${is}-of-xor-constant`, `${is}(oneUse(xor(x, C1)), C2) => ${is}(x, C1 ^ C2)`],
    [`${is}-of-single-bit`, `${is}(bit @ and(x, C), C) => icmp(inverse(${is}), bit, 0) if powerOfTwo(C)`],
    [
      `${is}-of-shifted-field`,
      `${is}(oneUse(and(oneUse(lshr(x, C1)), C2)), 0) => ${is}(and(x, C2 << C1), 0) if C1 < 32 && C2 >> 31 - C1 == 0`,
    ],
  ]),
);

export const compares = {
  "compare-self": "icmp(P, x, x) => icmp(P, 0:i8, 0)",
  "not-of-compare": "not(oneUse(icmp(P, x, y))) => icmp(inverse(P), x, y)",
  "below-one": "ult(x, 1) => eq(x, 0)",
  "above-zero": "ugt(x, 0) => ne(x, 0)",
  "bit-is-set": "ne(zext(x:i1), 0) => x",
  "bit-is-clear": "eq(zext(x:i1), 0) => not(x)",
  "bit-is-one": "eq(zext(x:i1), 1) => x",
  "mask-is-set": "ne(sext(x:i1), 0) => x",
  "mask-is-clear": "eq(sext(x:i1), 0) => not(x)",
  "mask-is-negative": "slt(sext(x:i1), 0) => x",
  "bits-differ": "ne(x:i1, y) => xor(x, y)",
  "bits-agree": "eq(x:i1, y) => not(xor(x, y))",
  "bit-below-bit": "ult(zext(x:i1), zext(y)) => and(not(x), y)",
  ...equalities,
  "sign-bit-is-set": "ne(oneUse(and(x, signedMin)), 0) => slt(x, 0)",
  "sign-bit-is-clear": "eq(oneUse(and(x, signedMin)), 0) => sgt(x, -1)",
  "sign-as-bit": "zext(oneUse(slt(x, 0))) => lshr(x, width(x) - 1)",
  "sign-as-mask": "sext(oneUse(slt(x, 0))) => ashr(x, width(x) - 1)",
  "at-most-zero": "slt(x, 1) => sle(x, 0) if width(x) > 1",
  "both-zero": "and(oneUse(eq(x, 0)), oneUse(eq(y, 0))) => eq(or(x, y), 0)",
  "either-non-zero": "or(oneUse(ne(x, 0)), oneUse(ne(y, 0))) => ne(or(x, y), 0)",
  "doubling-carries": "ult(shl(x, 1), x) => slt(x, 0)",
  "difference-above-minuend": "ugt(sub(x, y), x) => ult(x, y)",
  "carry-restores-bit": "carry(zext(c), -1, false) => c",
  "borrow-restores-bit": "borrow(0, zext(c), false) => c",
};
