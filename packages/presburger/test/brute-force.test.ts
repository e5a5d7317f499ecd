import { expect, test } from "vitest";
import { IntegerSet, Polyhedron, Relation } from "../src/index.ts";
import { generator } from "./formulas.ts";

const BOX = [-2, -1, 0, 1, 2];
const POINTS = BOX.flatMap((n) => BOX.flatMap((x) => BOX.map((y) => [n, x, y])));
const SEEDS = Array.from({ length: 60 }, (_, seed) => seed);
const members = (holds, points = POINTS) => points.filter(holds).join(" ");
const agree = (family, holds, points = POINTS) =>
  expect(members((point) => family.contains(point), points)).toBe(members(holds, points));

test.each(SEEDS)("operations agree with enumeration, seed %i", (seed) => {
  const formula = generator(seed);
  const [f, g] = [formula(["n", "x", "y"]), formula(["n", "x", "y"])];
  const body = ({ text }) => `-2 <= n, x, y <= 2 and (${text})`;
  const [a, b] = [f, g].map((each) => IntegerSet.parse(`[n] -> { [x, y] : ${body(each)} }`));
  const [r, s] = [f, g].map((each) => Relation.parse(`[n] -> { [x] -> [y] : ${body(each)} }`));

  agree(a, f.holds);
  agree(a.union(b).coalesce(), (p) => f.holds(p) || g.holds(p));
  agree(a.subtract(b), (p) => f.holds(p) && !g.holds(p));
  expect(a.intersect(b).isEmpty()).toBe(!POINTS.some((p) => f.holds(p) && g.holds(p)));
  agree(IntegerSet.parse(`${a.subtract(b)}`), (p) => f.holds(p) && !g.holds(p));
  const pairs = BOX.flatMap((n) => BOX.map((y) => [n, y]));
  agree(a.projectOut(0, 1), ([n, y]) => BOX.some((x) => f.holds([n, x, y])), pairs);
  agree(r.andThen(s), ([n, x, z]) => BOX.some((y) => f.holds([n, x, y]) && g.holds([n, y, z])));
  agree(r.inverse(), ([n, x, y]) => f.holds([n, y, x]));
  agree(r.lexmax(), ([n, x, y]) => BOX.findLast((each) => f.holds([n, x, each])) === y);
  agree(a.lexmin(), (p) => POINTS.find((q) => q[0] === p[0] && f.holds(q)) === p);
});

test("emptiness and bounds of thin polyhedra agree with enumeration", () => {
  let state = 7;
  const random = (size) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return ((state >>> 8) % (2 * size + 1)) - size;
  };
  const valueAt = (row, point) => point.reduce((sum, x, i) => sum + x * row[i + 1], row[0]);
  const box = [1, 2, 3].flatMap((column) => [1, -1].map((sign) => [2, 0, 0, 0].with(column, sign)));
  let empty = 0;
  for (let round = 0; round < 1000; round++) {
    const [form, ...rows] = Array.from({ length: 5 }, () => [random(9), random(11), random(11), random(11)]);
    const polyhedron = Polyhedron.universe(4).where([...box, ...rows]);
    const inside = POINTS.filter((point) => rows.every((row) => valueAt(row, point) >= 0));
    expect(polyhedron.isEmpty()).toBe(inside.length === 0);
    expect(polyhedron.lowerBound(form)).toBeLessThanOrEqual(Math.min(...inside.map((point) => valueAt(form, point))));
    if (inside.length === 0) empty++;
  }
  expect(empty).toBeGreaterThan(100);
});
