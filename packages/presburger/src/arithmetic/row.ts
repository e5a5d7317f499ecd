// Affine forms as rows of coefficients. Column 0 is the constant, and column `c` multiplies variable `c`.
import { add, floorDivide, gcd, type Integer, multiply, negate, SAFE } from "./integer.ts";

/** The form `row[0] + row[1] * x1 + row[2] * x2 + ...`. */
export type Row = readonly Integer[];

/** The form that is zero everywhere. */
export function zeroRow(width: number): Integer[] {
  const row: Integer[] = [];
  for (let i = 0; i < width; i++) row.push(0);
  return row;
}

/** The same form over more variables. */
export function padded(row: Row, width: number): Row {
  return row.concat(zeroRow(width - row.length));
}

/** The form `x_plus - x_minus + constant`. */
export function differenceRow(width: number, plus: number, minus: number, constant = 0): Row {
  const row = zeroRow(width);
  row[0] = constant;
  row[plus] = 1;
  row[minus] = -1;
  return row;
}

/** `s * a + t * b`. */
export function combine(s: Integer, a: Row, t: Integer, b: Row): Integer[] {
  const row = a.slice();
  const areSmall = typeof s === "number" && typeof t === "number";
  for (let i = 0; i < row.length; i++) {
    const x = a[i];
    const y = b[i];
    if (x === 0 && y === 0) continue;
    if (areSmall && typeof x === "number" && typeof y === "number" && Math.abs(s * x) + Math.abs(t * y) <= SAFE) {
      row[i] = s * x + t * y || 0;
    } else {
      row[i] = add(multiply(s, x), multiply(t, y));
    }
  }
  return row;
}

/** `-row`. */
export function opposite(row: Row): Integer[] {
  const result = row.slice();
  for (let i = 0; i < row.length; i++) if (row[i] !== 0) result[i] = negate(row[i]);
  return result;
}

/** `row + amount`. */
export function shifted(row: Row, amount: Integer): Row {
  const result = row.slice();
  result[0] = add(row[0], amount);
  return result;
}

/** The inequality that holds at exactly the integer points where `row >= 0` does not. */
export function complement(row: Row): Row {
  const result = opposite(row);
  result[0] = add(result[0], -1);
  return result;
}

/** The greatest common divisor of the variables' coefficients; 0 for a constant form. */
export function content(row: Row): Integer {
  let divisor: Integer = 0;
  for (let i = 1; i < row.length; i++) {
    const entry = row[i];
    if (entry === 1 || entry === -1) return 1;
    if (entry !== 0) divisor = gcd(divisor, entry);
  }
  return divisor;
}

/** Every entry divided by a positive integer, rounding down. */
export function divided(row: Row, divisor: Integer): Row {
  return row.map((entry) => floorDivide(entry, divisor));
}

/** A hash of the coefficients, without the constant. Opposite forms have opposite hashes. */
export function direction(row: Row): number {
  let hash = 0;
  for (let i = 1; i < row.length; i++) {
    const entry = row[i];
    hash = (hash * 31 + (typeof entry === "number" ? entry % 8191 : Number(entry % 8191n))) % 16777213;
  }
  return hash | 0;
}

/** 1 if two forms have the same coefficients, -1 if they have opposite ones, and otherwise 0. */
export function parallelism(a: Row, b: Row): number {
  let isSame = true;
  let isOpposite = true;
  for (let i = 1; i < a.length && (isSame || isOpposite); i++) {
    if (a[i] !== b[i]) isSame = false;
    if (a[i] !== negate(b[i])) isOpposite = false;
  }
  return isSame ? 1 : isOpposite ? -1 : 0;
}

/** The last column with a coefficient, or 0 for a constant form. */
export function lastColumn(row: Row): number {
  let column = row.length - 1;
  while (column > 0 && row[column] === 0) column--;
  return column;
}
