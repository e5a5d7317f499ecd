// The scheduler never hands the checker a wrong schedule, so these are made by hand.

import { readFileSync } from "node:fs";
import { loops, scalarEvolution } from "@ordo/analysis";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import { conflictsOf } from "../src/dependences/conflicts.ts";
import { AffineTranslator } from "../src/detect/affine.ts";
import { detectNest } from "../src/detect/nest.ts";
import { Region } from "../src/detect/region.ts";
import { buildScop } from "../src/model/build.ts";
import { isLegal } from "../src/schedule/legality.ts";
import { sequence, tiled } from "../src/schedule/tree.ts";

function modelOf(name) {
  const fn = parseModule(readFileSync(new URL(`cases/${name}.ll`, import.meta.url), "utf8")).getFunction("f");
  const scop = buildScop(
    detectNest(
      new AffineTranslator(fn.analysis(scalarEvolution), new Region(fn.analysis(loops).roots.slice(0, 1)), true),
    ),
  );
  const along = (factors) => new Map(scop.statements.map((statement) => [statement, [0, ...factors]]));
  const nest = (index, ...rows) =>
    rows.reduceRight((body, row) => ({ kind: "loop", hyperplane: along(row), body }), {
      kind: "statement",
      statement: scop.statements[index],
    });
  return { along, nest, allows: (schedule) => isLegal(scop, schedule, conflictsOf(scop)) };
}

test("a distance of (1, -1) forbids interchange and tiling, but not after reversal or skewing", () => {
  const { along, nest, allows } = modelOf("reversal");
  const [i, j, backwards, skewed] = [
    [1, 0],
    [0, 1],
    [0, -1],
    [1, 1],
  ];
  expect(allows(nest(0, i, j))).toBe(true);
  expect(allows(nest(0, j, i))).toBe(false);
  expect(allows(nest(0, backwards, i))).toBe(true);
  expect(allows(nest(0, skewed))).toBe(false);
  expect(allows(tiled([{ hyperplane: along(j), size: 4 }], nest(0, i, j)))).toBe(false);
  expect(allows(tiled([{ hyperplane: along(skewed), size: 4 }], nest(0, i, skewed)))).toBe(true);
});

test("distribution must keep the order of statements, and all of them", () => {
  const { nest, allows } = modelOf("dot-product");
  const [i, j, k] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  const [clear, accumulate] = [nest(0, i, j), nest(1, k, i, j)];
  expect(allows(sequence([clear, accumulate]))).toBe(true);
  expect(allows(sequence([accumulate, clear]))).toBe(false);
  expect(allows(accumulate)).toBe(false);
});
