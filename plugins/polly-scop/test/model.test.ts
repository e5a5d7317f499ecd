import { readFileSync } from "node:fs";
import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { Relation } from "@ordo/presburger";
import { expect, test } from "vitest";
import { offsetsKernel } from "../bench/offsets.mjs";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const example = (name) => readFileSync(new URL(`cases/${name}.ll`, import.meta.url), "utf8");

async function run(text, passes, options = {}) {
  const statistics = new Map();
  const lines = [];
  const log = (report) => lines.push(...report.trimEnd().split("\n"));
  await optimize(parseModule(text), { plugins, passes, statistics, log, missedRemarks: /polly/, ...options });
  /** The relation of the last scop that is printed under a heading. */
  const relation = (heading) =>
    Relation.parse(lines.findLast((line) => line.startsWith(`  ${heading}: `)).slice(heading.length + 4));
  return { statistics, log: lines.join("\n"), relation };
}

const same = (actual, text) => expect(actual.equals(Relation.parse(text)), `${actual}`).toBe(true);
const SQUARE = "0 <= i, j < p0";

test("a read depends on the write whose value it sees", async () => {
  const { relation, log } = await run(example("may-overlap"), "print<polly-scop>");
  expect(log).toContain("context: [p0] -> { : -9223372036854775808 <= p0 <= 9223372036854775807 }");
  same(
    relation("write"),
    `[p0] -> { S0[i, j] -> MemRef_out[i, j] : ${SQUARE}; S1[i, j, k] -> MemRef_out[i, j] : ${SQUARE} and 0 <= k < p0 }`,
  );
  same(
    relation("RAW"),
    `[p0] -> { S0[i, j] -> S1[i, j, 0] : ${SQUARE}; S1[i, j, k] -> S1[i, j, k + 1] : ${SQUARE} and 0 <= k < p0 - 1 }`,
  );
});

test("memory-based dependences join all accesses to a cell", async () => {
  const set = { "print<polly-scop>.dependences": "memory" };
  const { relation } = await run(example("may-overlap"), "print<polly-scop>", { set });
  same(relation("WAR"), `[p0] -> { S1[i, j, k] -> S1[i, j, l] : ${SQUARE} and 0 <= k < l < p0 }`);
});

test("a store under a condition on data is a may-write", async () => {
  const { relation } = await run(example("conditional-store"), "print<polly-scop>");
  same(relation("may-write"), "{ S0[i, j] -> MemRef_b[j, i] : 0 <= i, j < 19 }");
  expect(relation("write").isEmpty()).toBe(true);
});

test.each([
  [3, true, 2],
  [64, true, 2],
  [8, false, 9],
])("%i accesses with share-parameters=%s have %i parameters", async (count, shares, parameters) => {
  const passes = `polly-scop<process-unprofitable=true;share-parameters=${shares}>`;
  const { statistics } = await run(offsetsKernel(count), passes);
  expect(statistics.get("polly-scop.max-parameters")).toBe(parameters);
  expect(statistics.get("polly-scop.scops")).toBe(1);
});

test.each([
  ["volatile", "polly-scop", "an access is volatile or atomic"],
  ["ordered-sum", "polly-scop", "no other order is likely to be faster"],
  ["wrapping-subscript", "polly-scop", "an index overflows"],
  ["over-budget", "polly-scop<budget=20>", "its analysis takes more than 20 operations"],
])("%s is refused with a remark", async (name, passes, reason) => {
  const { log, statistics } = await run(example(name), passes);
  expect(log).toContain(reason);
  expect(statistics.get("polly-scop.over-budget")).toBe(name === "over-budget" ? 1 : undefined);
});
