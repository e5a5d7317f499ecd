import { expect, test } from "vitest";
import { solve } from "./machines.ts";
import { randomProblem } from "./random-problem.ts";

test.each([
  { name: "small functions", seeds: 1500, blocks: 6, length: 6 },
  { name: "tangled graphs", seeds: 200, blocks: 30, length: 8 },
  { name: "long blocks", seeds: 100, blocks: 4, length: 120 },
])("the checker accepts the allocation of $name", { timeout: 120_000 }, ({ seeds, blocks, length }) => {
  const kinds = new Set();
  for (let seed = 0; seed < seeds; seed++) {
    expect(() => {
      const { edits, edgeEdits } = solve(randomProblem(seed, blocks, length));
      for (const edit of [...edits, ...edgeEdits]) kinds.add(edit.kind);
    }, `seed ${seed}`).not.toThrow();
  }
  expect([...kinds].sort()).toEqual(["copy", "move", "reload", "rematerialize", "spill", "swap"]);
});

test("an allocation does not depend on those before it", () => {
  const snapshot = (seed) => structuredClone({ ...solve(randomProblem(seed, 20)), firstLocationOf: undefined });
  const first = snapshot(7);
  snapshot(8);
  expect(snapshot(7)).toEqual(first);
});
