/** Extensions and truncations. Logic on extended bits moves into `i1`, where carries are recognized. */
const onBits = Object.fromEntries(
  ["and", "or", "xor"].flatMap((logic) =>
    ["zext", "sext"].map((extend) => [
      `${logic}-of-${extend}-bits`,
      `${logic}(${extend}(x:i1), ${extend}(y)) => ${extend}(${logic}(x, y))`,
    ]),
  ),
);

const besideBits = Object.fromEntries(
  ["and", "or", "xor"].map((logic) => [
    `${logic}-of-bit-and-small-word`,
    `${logic}(oneUse(zext(x:i1)), y) => zext(${logic}(x, trunc.nuw(y))) if !constant(y) && highest(y) <= 1`,
  ]),
);

export const extensions = {
  "zext-twice": "zext(zext(x)) => zext(x)",
  "sext-twice": "sext(sext(x)) => sext(x)",
  "sext-of-zext": "sext(zext(x)) => zext(x)",
  "sext-of-non-negative": "sext(x) => zext(x) if nonNegative(x)",
  "trunc-twice": "trunc(trunc(x)) => trunc(x)",
  "trunc-undoes-zext": "trunc(zext(x)) => x",
  "trunc-undoes-sext": "trunc(sext(x)) => x",
  "trunc-shortens-zext": "trunc(zext(x)) => zext(x)",
  "trunc-shortens-sext": "trunc(sext(x)) => sext(x)",
  "trunc-past-zext": "trunc(zext(x)) => trunc(x)",
  "trunc-past-sext": "trunc(sext(x)) => trunc(x)",
  "zext-undoes-trunc": "zext(t @ trunc(x)) => x if allZero(x, -1 << width(t))",
  "sext-undoes-trunc": "sext(t @ trunc(x)) => x if signBits(x) > width(x) - width(t)",
  "zext-past-trunc": "zext(t @ trunc(x)) => zext(x) if allZero(x, -1 << width(t))",
  "zext-shortens-trunc": "zext(t @ trunc(x)) => trunc(x) if allZero(x, -1 << width(t))",
  "zext-of-masked": "zext(oneUse(and(x, C))) => and(zext(x), resize(C)) if width(x) < 32",
  "zext-of-low-bit": "zext(trunc(x):i1) => and(x, 1)",
  ...onBits,
  ...besideBits,
  "flip-extended-bit": "xor(zext(x:i1), 1) => zext(not(x))",
  "low-bit-of-mask": "and(sext(x:i1), 1) => zext(x)",
  "sign-bit-of-mask": "lshr(m @ sext(x:i1), width(m) - 1) => zext(x)",
  "neg-of-bit": "neg(zext(x:i1)) => sext(x)",
  "neg-of-mask": "neg(sext(x:i1)) => zext(x)",
  "add-mask": "add(x, oneUse(sext(y:i1))) => sub(x, zext(y)) if !constant(x)",
  "sub-mask": "sub(x, oneUse(sext(y:i1))) => add(x, zext(y))",
};
