import { Dag, dagMemory, types } from "@ordo/core";
import { expect, test } from "vitest";
import { SelectionRules, selectionRule } from "../../src/index.ts";
import { newFunction } from "./toy-machine.ts";

function newDag() {
  const { source } = newFunction();
  const dag = new Dag(source, { isLegal: () => true, isLegalType: () => true });
  dag.reset(source.entry);
  const [a, b] = [256, 257].map((number) => dag.numbered("register", types.i32, number));
  return { dag, a, b };
}

/** The match of the first pattern that fits, with that pattern. */
function match(node, patterns, vocabulary) {
  const rules = patterns.map((pattern) => [pattern, selectionRule(pattern, (_, found) => ({ pattern, ...found }))]);
  return new SelectionRules([{ on: ["any"], rules: Object.fromEntries(rules) }], vocabulary).apply(null, node);
}

test("operands are exchanged only where the node commutes", () => {
  const { dag, a, b } = newDag();
  const shifted = dag.binary("shl", a, 2);
  const { x, y } = match(dag.binary("add", shifted, b), ["add|sub(x, shl(y, 2))"]);
  expect([x === b, y === a]).toEqual([true, true]);
  expect(match(dag.binary("sub", shifted, b), ["add|sub(x, shl(y, 2))"])).toBeNull();
  expect(match(dag.binary("add", shifted, b), ["add(x, shl(y, 3))"])).toBeNull();
});

test("a variable that occurs twice is one node, and a chain is no operand", () => {
  const { dag, a, b } = newDag();
  const word = dagMemory(types.i32, { align: 4 });
  const update = (to) => dag.store(dag.entry, to, dag.binary("add", b, dag.load(dag.entry, a, word)), word);
  expect(match(update(a), ["store(p, add(load(p), y))"]).y === b).toBe(true);
  expect(match(update(b), ["store(p, add(load(p), y))"])).toBeNull();
});

test("tests and features decide, and then the order of the rules", () => {
  const { dag, a, b } = newDag();
  const product = dag.binary("mul", a, b);
  const sum = dag.binary("add", product, a);
  const patterns = ["add:i64", "add(mul:once) if fused", "add(mul:once) if !slow", "add(_:odd|i8)", "add"];
  const chosen = (features, odd = false) =>
    match(sum, patterns, { hasFeature: (name) => features.includes(name), tests: { odd: () => odd } }).pattern;
  expect([chosen(["fused"]), chosen([]), chosen(["slow"], true), chosen(["slow"])]).toEqual(patterns.slice(1));
  dag.binary("xor", product, b);
  expect(chosen(["fused"])).toBe("add");
});

test("a rule whose guard fails, or that declines, passes the node on", () => {
  const { dag, a, b } = newDag();
  const rules = {
    guarded: selectionRule(
      "add",
      () => false,
      () => 1,
    ),
    declining: selectionRule("add", () => null),
    last: selectionRule("add", () => 3),
  };
  const applied = [];
  const result = new SelectionRules([{ on: ["integer"], rules }]).apply(null, dag.binary("add", a, b), (name) =>
    applied.push(name),
  );
  expect([result, applied]).toEqual([3, ["last"]]);
});
