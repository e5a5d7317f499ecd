import { expect, test } from "vitest";
import { Budget, BudgetExceeded, IntegerSet, Parameter, Polyhedron, Relation } from "../src/index.ts";

const set = IntegerSet.parse;
const PUGH = "{ [x, y] : 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4 }";

test("a polyhedron with rational points but no integer one is empty", () => {
  expect(set(PUGH).isEmpty()).toBe(true);
});

test("coefficients beyond 53 bits stay exact", () => {
  const multiples = set("{ [x] : exists (k : x = 9007199254740993k) and 0 < x < 18014398509481986 }");
  expect(multiples.contains([9007199254740993n])).toBe(true);
  expect(multiples.contains([9007199254740992n])).toBe(false);
  expect(set("{ [x, y] : 94906267x = 94906269y and 0 < x < 94906269 }").isEmpty()).toBe(true);
});

test("the notation is printed as isl users write it", () => {
  const text = "[n] -> { S[i0, i1] -> A[i0 + 1, 2i1] : 0 <= i0 < n and i0 < i1 <= 9 }";
  expect(`${Relation.parse(text)}`).toBe(text);
  expect(`${set("[n] -> { [i] : 0 <= i < n }").parameterValues()}`).toBe("[n] -> { : n >= 1 }");
});

test("coalescing joins neighbours and keeps gaps", () => {
  expect(`${set("{ [i] : 0 <= i < 5; [5]; [i] : 6 <= i < 9 }").coalesce()}`).toBe("{ [i0] : 0 <= i0 <= 8 }");
  expect(set("{ [i] : 0 <= i < 5; [i] : 6 <= i < 9 }").coalesce().pieces).toHaveLength(2);
});

test("negation, implication and images", () => {
  expect(set("{ [i] : not exists (k : i = 2k) }").equals(set("{ [i] : i mod 2 = 1 }"))).toBe(true);
  expect(set("{ [i] : i > 0 implies i > 5 }").equals(set("{ [i] : i <= 0 or i >= 6 }"))).toBe(true);
  const image = Relation.parse("{ S[i] -> A[2i]; T[i] -> B[i] }").apply(set("{ S[i] : 0 <= i <= 1 }"));
  expect(image.equals(set("{ A[0]; A[2] }"))).toBe(true);
});

test("parameters are aligned by identity, and namesakes are refused", () => {
  expect(set("[n, m] -> { [i] : n < i < m }").equals(set("[m, n] -> { [i] : n < i < m }"))).toBe(true);
  const text = "[n] -> { [i] : i < n }";
  expect(() => set(text).union(set(text, [new Parameter("n")]))).toThrow("two different parameters are named 'n'");
});

test("a budget counts the same each time, stops the work, and then lets go", () => {
  const spent = (limit) => {
    const budget = new Budget(limit);
    budget.run(() => set(PUGH).isEmpty());
    return budget.spent;
  };
  const needed = spent(1e6);
  expect(spent(needed)).toBe(needed);
  expect(() => spent(needed - 1)).toThrow(BudgetExceeded);
  expect(set(PUGH).isEmpty()).toBe(true);
});

test.each([
  ["{ [i] : i < m }", "expected a number or a declared variable at offset 12, but found 'm'"],
  ["{ [i, j] : i * j > 0 }", "a product with a constant"],
  ["{ [i] : i mod 0 = 0 }", "a positive integer"],
  ["{ [i] : i > 0", "expected '}' at offset 13, but found the end"],
  ["{ [i] : i ? 0 }", "unexpected '?' at offset 10"],
])("%s is refused", (text, message) => {
  expect(() => set(text)).toThrow(message);
});

test("a row of the wrong width is refused", () => {
  expect(() => Polyhedron.universe(3).where([[0, 1]])).toThrow("expected a row of 3 entries");
});
