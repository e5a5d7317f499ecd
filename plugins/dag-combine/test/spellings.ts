// Ways to write one limb of an addition, a subtraction or a comparison. Each takes two words and an `i1` coming in, and
// gives the limb of the result, if there is one, and the `i1` going out.
import { types } from "@ordo/core";

export function spellings(dag, type) {
  const n = type.bits;
  const wide = types.int(2 * n);
  const [add, sub, and, or, xor, lshr, ashr] = ["add", "sub", "and", "or", "xor", "lshr", "ashr"].map(
    (kind) => (x, y) => dag.binary(kind, x, y),
  );
  const [lt, le, gt, ge, eq, ne, slt] = ["ult", "ule", "ugt", "uge", "eq", "ne", "slt"].map(
    (predicate) => (x, y) => dag.icmp(predicate, x, y),
  );
  const not = (x) => dag.not(x);
  const select = (c, x, y) => dag.select(c, x, y);
  const word = (x) => dag.resize(x, type, "zext");
  const widen = (x) => dag.cast("zext", x, wide);
  const bit = (x) => dag.cast("trunc", x, types.i1);
  const link = (kind, x, y) => [dag.withCarry(kind, x, y), dag.carryOf(dag.withCarry(kind, x, y))];
  const using = (value, use) => use(value);

  const joins = {
    or,
    xor,
    "or of words": (j, k) => ne(or(word(j), word(k)), 0),
    add: (j, k) => ne(add(word(j), word(k)), 0),
    select: (j, k) => select(j, dag.bool(true), k),
  };
  const twoTests = (name, limb) =>
    Object.fromEntries(
      Object.entries(joins).map(([how, join]) => [
        `${name}, joined by ${how}`,
        (a, b, c) => using(limb(a, b, word(c)), ([s, j, k]) => [s, join(j, k)]),
      ]),
    );
  const ofSum = (carry) => (a, b, c) => using(add(add(a, b), word(c)), (s) => [s, carry(a, b, c, s)]);
  const ofDifference = (borrow) => (a, b, c) => using(sub(sub(a, b), word(c)), (d) => [d, borrow(a, b, c, d)]);
  const widened = (exact, carry) => (a, b, c) => using(exact(widen(a), widen(b), widen(c)), (w) => [word(w), carry(w)]);

  const additions = {
    ...twoTests("words first", (a, b, c) => using(add(a, b), (t) => [add(t, c), lt(t, a), lt(add(t, c), t)])),
    ...twoTests("carry first", (a, b, c) => using(add(a, c), (t) => [add(t, b), lt(t, c), gt(b, add(t, b))])),
    ...twoTests("overflow intrinsics", (a, b, c) =>
      using(link("addcarry", a, b), ([t, j]) => using(link("addcarry", t, c), ([s, k]) => [s, j, k])),
    ),
    "select of two tests": ofSum((a, _, c, s) => select(c, le(s, a), lt(s, a))),
    "below, or equal with a carry": ofSum((_, b, c, s) => or(lt(s, b), and(c, eq(s, b)))),
    "generate or propagate": ofSum((a, b, c) => or(lt(add(a, b), b), and(eq(add(a, b), -1), c))),
    "wraps to zero": ofSum((a, b, c, s) => or(lt(add(a, b), a), and(c, eq(s, 0)))),
    "above the complement": ofSum((a, b, c) => select(eq(a, not(b)), c, gt(a, not(b)))),
    majority: ofSum((a, b, _, s) => bit(lshr(or(and(a, b), and(or(a, b), not(s))), n - 1))),
    "majority by xor": ofSum((a, b, _, s) => slt(xor(a, and(xor(a, b), not(xor(s, a)))), 0)),
    "high half": widened(
      (x, y, z) => add(add(z, x), y),
      (w) => bit(lshr(w, n)),
    ),
    "above the mask": widened(
      (x, y, z) => add(x, add(y, z)),
      (w) => gt(w, (1n << BigInt(n)) - 1n),
    ),
    "bit n": widened(
      (x, y, z) => add(add(x, y), z),
      (w) => ne(and(w, 1n << BigInt(n)), 0),
    ),
  };
  const subtractions = {
    ...twoTests("words first", (a, b, c) => [sub(sub(a, b), c), lt(a, b), lt(sub(a, b), c)]),
    ...twoTests("borrow first", (a, b, c) => using(sub(a, c), (t) => [sub(t, b), gt(t, a), gt(sub(t, b), t)])),
    ...twoTests("borrow added to the subtrahend", (a, b, c) =>
      using(add(b, c), (t) => [sub(a, t), lt(t, b), lt(a, t)]),
    ),
    ...twoTests("overflow intrinsics", (a, b, c) =>
      using(link("subborrow", a, b), ([t, j]) => using(link("subborrow", t, c), ([s, k]) => [s, j, k])),
    ),
    "select of two tests": ofDifference((a, b, c) => select(c, le(a, b), lt(a, b))),
    "select on the difference": ofDifference((a, _, c, d) => select(c, ge(d, a), gt(d, a))),
    "bit formula": ofDifference((a, b, _, d) => bit(lshr(or(and(not(a), b), and(not(xor(a, b)), d)), n - 1))),
    "high half": widened(
      (x, y, z) => sub(sub(x, y), z),
      (w) => ne(ashr(w, n), 0),
    ),
    sign: widened(
      (x, y, z) => sub(x, add(y, z)),
      (w) => slt(w, 0),
    ),
    "top bit": widened(
      (x, y, z) => sub(sub(x, z), y),
      (w) => bit(lshr(w, 2 * n - 1)),
    ),
    "lent a bit": widened(
      (x, y, z) => sub(sub(add(x, 1n << BigInt(n)), y), z),
      (w) => not(bit(lshr(w, n))),
    ),
    complement: (a, b, c) =>
      using(add(add(widen(a), widen(not(b))), widen(not(c))), (w) => [word(w), eq(lshr(w, n), 0)]),
  };
  const comparisons = {
    "less, or equal and less below": (a, b, c) => [undefined, or(lt(a, b), and(eq(a, b), c))],
    "select on equality": (a, b, c) => [undefined, select(ne(a, b), lt(a, b), c)],
    "not greater, and less or less below": (a, b, c) => [undefined, and(le(a, b), or(lt(a, b), c))],
    "nested selects": (a, b, c) => [undefined, select(lt(a, b), dag.bool(true), select(gt(a, b), dag.bool(false), c))],
  };
  return { additions, subtractions, comparisons };
}
