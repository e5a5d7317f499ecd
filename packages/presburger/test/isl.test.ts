// Debian's libisl as an oracle, on unbounded sets that enumeration cannot cover. Text is the only interface.
import koffi from "koffi";
import { expect, test } from "vitest";
import { Relation } from "../src/index.ts";
import { generator } from "./formulas.ts";

const isl = koffi.load("libisl.so.23");
const context = isl.func("void *isl_ctx_alloc()")();
const readMap = isl.func("void *isl_union_map_read_from_str(void *, const char *)");
const read = (text) => readMap(context, `${text}`);
const write = isl.func("const char *isl_union_map_to_str(void *)");
const isEqual = isl.func("int isl_union_map_is_equal(void *, void *)");
const isEmpty = isl.func("int isl_union_map_is_empty(void *)");
const call = (name, ...texts) =>
  isl.func(`void *isl_union_map_${name}(${texts.map(() => "void *").join(", ")})`)(...texts.map(read));
const same = (ours, theirs) => expect(isEqual(read(ours), theirs), `${ours}`).toBe(1);

test.each(Array.from({ length: 50 }, (_, seed) => seed))("operations agree with isl, seed %i", (seed) => {
  const formula = generator(1000 + seed);
  const [p, q] = [0, 1].map(() => `[n] -> { S[x] -> S[y] : ${formula(["n", "x", "y"]).text} }`);
  const [a, b] = [p, q].map((text) => Relation.parse(text));
  same(a, read(p));
  same(a.union(b).coalesce(), call("union", p, q));
  same(a.subtract(b), call("subtract", p, q));
  same(a.andThen(b), call("apply_range", p, q));
  expect(a.intersect(b).isEmpty()).toBe(isEmpty(call("intersect", p, q)) === 1);
  same(Relation.parse(write(call("subtract", p, q))), call("subtract", p, q));
  const bounded = a.intersect(Relation.parse("[n] -> { S[x] -> S[y] : -n <= y <= x }"));
  same(bounded.lexmin(), call("lexmin", bounded));
  same(bounded.lexmax(), call("lexmax", bounded));
});

test.each([
  "[n, m] -> { S[i, j] -> T[a, b] : 0 <= a < n and a <= b < m and a + b = i + j }",
  "[n] -> { S[i] -> T[a, b] : 0 <= a, b <= n and 2a + 3b = i }",
  "{ S[i] -> A[floor(i/4), i mod 4] : 0 <= i < 100000000000000000000; T[] -> B[j] : 3 < j < 9 }",
])("optima of %s agree with isl", (text) => {
  same(Relation.parse(text).lexmin(), call("lexmin", text));
  same(Relation.parse(text).lexmax(), call("lexmax", text));
});
