/**
 * Truth tables of statements about two words `a` and `b` and a bit `c`, as bit sets over every case at five bits.
 *
 * Five bits decide such a statement at any greater width. Only comparisons of forms `±a ± b ± c + k` are admitted,
 * with a tiny `k` and with no variable counted twice, so a statement changes its truth only across the lines `a = k`,
 * `b = k`, `a + b = k` and `a - b = k` (for signs, the same lines moved by half the range). These cut the square of
 * all `(a, b)` into the same cells at every width that keeps the corners and the centre apart, and five bits do.
 */
import type { IntPredicate } from "@ordo/core";

/** The word `a * A + b * B + c * C + k`, wrapping. */
export interface Form {
  readonly a: number;
  readonly b: number;
  readonly c: number;
  readonly k: number;
}

export const form = (a: number, b: number, c: number, k: number): Form => ({ a, b, c, k });

export const A = form(1, 0, 0, 0);
export const B = form(0, 1, 0, 0);
export const C = form(0, 0, 1, 0);
export const ZERO = form(0, 0, 0, 0);
export const ONE = form(0, 0, 0, 1);

export const plus = (x: Form, y: Form): Form => form(x.a + y.a, x.b + y.b, x.c + y.c, x.k + y.k);
export const minus = (x: Form, y: Form): Form => form(x.a - y.a, x.b - y.b, x.c - y.c, x.k - y.k);
export const complement = (x: Form): Form => form(-x.a, -x.b, -x.c, -x.k - 1);
export const areEqual = (x: Form, y: Form): boolean => x.a === y.a && x.b === y.b && x.c === y.c && x.k === y.k;

const RANGE = 32;
const CASES = RANGE * RANGE * 2;
const MOST_OFFSET = 3;

export const ALWAYS: bigint = (1n << BigInt(CASES)) - 1n;

function isAdmitted({ a, b, c, k }: Form): boolean {
  return Math.abs(a) <= 1 && Math.abs(b) <= 1 && Math.abs(c) <= 1 && Math.abs(c) + Math.abs(k) <= MOST_OFFSET;
}

const keyOf = ({ a, b, c, k }: Form): number => (((a + 1) * 3 + b + 1) * 3 + c + 1) * 8 + k + MOST_OFFSET;

const Relation = { Equal: 0, Below: 1, Less: 2 } as const;
const tables = new Map<number, bigint>();

function tabulate(relation: number, x: Form, y: Form): bigint {
  const bias = relation === Relation.Less ? RANGE / 2 : 0;
  let digits = "0x";
  for (let row = 0; row < 2 * RANGE; row++) {
    const xStart = x.b * (row >> 1) + x.c * (row & 1) + x.k + bias;
    const yStart = y.b * (row >> 1) + y.c * (row & 1) + y.k + bias;
    let bits = 0;
    for (let a = 0; a < RANGE; a++) {
      const left = (xStart + x.a * a) & (RANGE - 1);
      const right = (yStart + y.a * a) & (RANGE - 1);
      if (relation === Relation.Equal ? left === right : left < right) bits |= 1 << a;
    }
    digits += (bits >>> 0).toString(16).padStart(8, "0");
  }
  return BigInt(digits);
}

function tableOf(relation: number, x: Form, y: Form): bigint {
  const key = (keyOf(x) * 256 + keyOf(y)) * 4 + relation;
  if (!tables.has(key)) tables.set(key, tabulate(relation, x, y));
  return tables.get(key)!;
}

/** The cases in which `x` and `y` satisfy the predicate, or `undefined` if five bits might not decide that. */
export function truthOfCompare(predicate: IntPredicate, x: Form, y: Form): bigint | undefined {
  if (!isAdmitted(x) || !isAdmitted(y) || !isAdmitted(minus(x, y))) return undefined;
  if (predicate === "eq" || predicate === "ne")
    return tableOf(Relation.Equal, x, y) ^ (predicate === "ne" ? ALWAYS : 0n);
  const relation = predicate[0] === "s" ? Relation.Less : Relation.Below;
  const isInclusive = predicate[2] === "e";
  const strict = (predicate[1] === "l") === isInclusive ? tableOf(relation, y, x) : tableOf(relation, x, y);
  return isInclusive ? strict ^ ALWAYS : strict;
}

/** The cases in which `c` is set. */
export const truthOfBit = (): bigint => tableOf(Relation.Equal, C, ONE);

/** The cases in which `x - y - borrow` is negative, read as unsigned (`ult`) or signed (`slt`). */
export function truthOfBorrow(less: "ult" | "slt", x: Form, y: Form, borrow: bigint): bigint | undefined {
  const strictly = truthOfCompare(less, x, y);
  return strictly === undefined ? undefined : strictly | (truthOfCompare("eq", x, y)! & borrow);
}

/** A statement that one node computes, perhaps followed by a `not`. */
export interface Meaning {
  readonly kind: "addcarry" | "subborrow" | "sborrow";
  /** Each of these is `A`, `B` or `ZERO`. */
  readonly left: Form;
  readonly right: Form;
  /** `ZERO`, `C` or one minus `C`. */
  readonly carry: Form;
  readonly isInverted: boolean;
}

const NOT_C = minus(ONE, C);
const SHAPES = [
  ["addcarry", A, B],
  ["subborrow", A, B],
  ["subborrow", B, A],
  ["sborrow", A, B],
  ["sborrow", B, A],
  ["addcarry", A, ZERO],
  ["subborrow", A, ZERO],
  ["subborrow", ZERO, A],
] as const;

let meanings: Map<bigint, Meaning> | undefined;

/** Where two nodes have one table, the first that is listed wins: the one that inverts least. */
function listMeanings(): Map<bigint, Meaning> {
  const found = new Map<bigint, Meaning>();
  for (const carry of [ZERO, C, NOT_C]) {
    const carried = truthOfCompare("eq", carry, ONE)!;
    for (const [kind, left, right] of SHAPES) {
      const table = truthOfBorrow(
        kind === "sborrow" ? "slt" : "ult",
        kind === "addcarry" ? complement(left) : left,
        right,
        carried,
      )!;
      if (table === 0n || found.has(table)) continue;
      found.set(table, { kind, left, right, carry, isInverted: false });
      found.set(table ^ ALWAYS, { kind, left, right, carry, isInverted: true });
    }
  }
  return found;
}

/** The carry or borrow that has this truth table, if there is one. */
export function meaningOf(table: bigint): Meaning | undefined {
  meanings ??= listMeanings();
  return meanings.get(table);
}
