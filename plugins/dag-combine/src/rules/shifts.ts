/** Shifts and rotates. A funnel shift of a value with itself is a rotate. */
export const shifts = {
  "shl-twice": "shl(shl(x, C1), C2) => shl(x, C1 + C2) if C1 + C2 < width(x)",
  "lshr-twice": "lshr(lshr(x, C1), C2) => lshr(x, C1 + C2) if C1 + C2 < width(x)",
  "ashr-twice": "ashr(ashr(x, C1), C2) => ashr(x, umin(C1 + C2, width(x) - 1))",
  "lshr-undoes-shl": "lshr(shl(x, C), C) => x if allZero(x, highBits(C))",
  "ashr-undoes-shl": "ashr(shl(x, C), C) => x if signBits(x) > C",
  "shl-undoes-lshr": "shl(lshr(x, C), C) => x if allZero(x, lowBits(C))",
  "clear-high-bits": "lshr(oneUse(shl(x, C)), C) => and(x, -1 >> C) if width(x) - C <= 32",
  "clear-low-bits": "shl(oneUse(lshr(x, C)), C) => and(x, -1 << C) if C < 32",
  "scale-a-field": "shl(oneUse(lshr(x, C1)), C2) => lshr(x, C1 - C2) if C1 > C2 && allZero(x, lowBits(C1))",
  // Up to 8, an address can do the scaling.
  "scale-a-masked-field":
    "shl(oneUse(and(oneUse(lshr(x, C1)), C3)), C2) => and(lshr(x, C1 - C2), C3 << C2) if C1 >= C2 && C2 > 3 && C2 < 31 && C3 >> 31 - C2 == 0",
  "scale-before-widening":
    "shl(oneUse(zext(field @ oneUse(and(lshr(x, C1), C2)))), C) => zext(shl(field, trunc(C))) if C > 3 && C < zext(ctlz(C2))",
  "ashr-of-non-negative": "ashr(x, n) => lshr(x, n) if nonNegative(x)",
  "ashr-of-sign": "ashr(x, C) => x if signBits(x) == width(x)",
  "sign-bit-of-ashr": "lshr(ashr(x, n), width(x) - 1) => lshr(x, width(x) - 1)",
  "neg-of-sign-bit": "neg(lshr(x, width(x) - 1)) => ashr(x, width(x) - 1)",
  "rotate-by-constant": "or(shl(x, C1), lshr(x, C2)) => fshl(x, x, C1) if C1 + C2 == width(x)",
  "rotate-left": "or(shl(x, and(n, C)), lshr(x, and(neg(n), C))) => fshl(x, x, n) if C == width(x) - 1 && isMask(C)",
  "rotate-right": "or(lshr(x, and(n, C)), shl(x, and(neg(n), C))) => fshr(x, x, n) if C == width(x) - 1 && isMask(C)",
  "fshl-by-zero": "fshl(x, y, 0) => x",
  "fshr-by-zero": "fshr(x, y, 0) => y",
  "fshl-in-zeros": "fshl(x, 0, C) => shl(x, C) if C < width(x)",
  "fshl-of-zero": "fshl(0, y, C) => lshr(y, width(y) - C) if C != 0 && C < width(y)",
  "fshr-in-zeros": "fshr(0, y, C) => lshr(y, C) if C < width(y)",
  "fshr-of-zero": "fshr(x, 0, C) => shl(x, width(x) - C) if C != 0 && C < width(x)",
  "fshl-masked-amount": "fshl(x, y, and(n, C)) => fshl(x, y, n) if C == width(x) - 1 && isMask(C)",
  "fshr-masked-amount": "fshr(x, y, and(n, C)) => fshr(x, y, n) if C == width(x) - 1 && isMask(C)",
  "bswap-twice": "bswap(bswap(x)) => x",
};
