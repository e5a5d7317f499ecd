// Exact integers. A value is a number whenever it is a safe integer and a bigint otherwise, so `===` compares two of
// them, `<` works across both forms, and small problems never allocate. There is no negative zero.

/** An exact integer: a safe number, or a bigint beyond that range. */
export type Integer = number | bigint;

/** The greatest magnitude that is held as a number. */
export const SAFE = Number.MAX_SAFE_INTEGER;

/** The canonical form of an integer. */
export function integer(value: Integer): Integer {
  if (typeof value === "bigint") return value >= -SAFE && value <= SAFE ? Number(value) : value;
  return Number.isSafeInteger(value) ? value + 0 : BigInt(value);
}

/** `a + b`. */
export function add(a: Integer, b: Integer): Integer {
  if (typeof a === "number" && typeof b === "number" && Math.abs(a + b) <= SAFE) return a + b;
  return integer(BigInt(a) + BigInt(b));
}

/** `a * b`. */
export function multiply(a: Integer, b: Integer): Integer {
  if (typeof a === "number" && typeof b === "number" && Math.abs(a * b) <= SAFE) return a * b + 0;
  return integer(BigInt(a) * BigInt(b));
}

/** `-a`. */
export function negate(a: Integer): Integer {
  return typeof a === "number" ? 0 - a : -a;
}

/** `|a|`. */
export function absolute(a: Integer): Integer {
  return a < 0 ? negate(a) : a;
}

/** `floor(a / b)`, for a positive `b`. */
export function floorDivide(a: Integer, b: Integer): Integer {
  if (typeof a === "number" && typeof b === "number") {
    const remainder = a % b;
    return (a - remainder) / b - (remainder < 0 ? 1 : 0);
  }
  const quotient = BigInt(a) / BigInt(b);
  return integer(quotient * BigInt(b) > a ? quotient - 1n : quotient);
}

/** The greatest common divisor, which is never negative. */
export function gcd(a: Integer, b: Integer): Integer {
  let x = absolute(a);
  let y = absolute(b);
  while (y !== 0) {
    const remainder = typeof x === "number" && typeof y === "number" ? x % y : integer(BigInt(x) % BigInt(y));
    x = y;
    y = remainder;
  }
  return x;
}
