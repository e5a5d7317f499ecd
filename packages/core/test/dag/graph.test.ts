import { Dag, dagMemory, Flag, Module, types } from "@ordo/core";
import { expect, test } from "vitest";

const { i32 } = types;
const word = dagMemory(i32, { align: 4 });

function emptyDag() {
  const fn = new Module().addFunction("f", types.function(types.void, []));
  const dag = new Dag(fn, { isLegalType: () => true, isLegal: () => true });
  dag.reset(fn.addBlock("entry"));
  const [x, y, z] = [0, 1, 2].map((register) => dag.numbered("register", i32, register));
  const ret = (chain, ...values) => dag.nodeOf("ret", types.void, [chain, ...values], 0, []);
  return { dag, x, y, z, ret, kinds: () => dag.sort().map((node) => node.kind) };
}

test("equal nodes are one node, with the flags that both have", () => {
  const { dag, x, y } = emptyDag();
  const sum = dag.binary("add", x, y, Flag.NoSignedWrap | Flag.NoUnsignedWrap);
  expect(dag.binary("add", x, y, Flag.NoSignedWrap)).toBe(sum);
  expect(sum.flags).toBe(Flag.NoSignedWrap);
  expect(dag.icmp("ult", x, y)).not.toBe(dag.icmp("slt", x, y));
});

test("plain loads are shared, and volatile ones are not", () => {
  const { dag, x } = emptyDag();
  const volatile = dagMemory(i32, { isVolatile: true });
  const loads = [word, dagMemory(i32, {}), volatile, volatile].map((memory) => dag.load(dag.entry, x, memory));
  expect(new Set(loads).size).toBe(3);
  expect(loads[0]).toBe(loads[1]);
});

test("replacing a value merges the users that become alike, with their further results", () => {
  const { dag, x, y, z, ret, kinds } = emptyDag();
  const [first, second] = [y, z].map((other) => dag.carryOf(dag.withCarry("addcarry", x, other)));
  const root = ret(dag.entry, dag.not(first), dag.not(second));
  dag.replaceValue(z, y);
  expect(root.operand(1)).toBe(root.operand(2));
  expect(kinds().filter((kind) => kind === "addcarry" || kind === "result")).toEqual(["addcarry", "result"]);
});

test("a load whose value is unused leaves the chain, unless it is volatile", () => {
  const { dag, x, y, ret, kinds } = emptyDag();
  const kept = dag.load(dag.entry, x, dagMemory(i32, { isVolatile: true }));
  const store = dag.store(dag.load(kept, y, word), x, x, word);
  ret(store);
  expect(kinds()).toEqual(["entry", "register", "load", "store", "ret"]);
  expect(store.operand(0)).toBe(kept);
});

test("a chain is no use of a value", () => {
  const { dag, x } = emptyDag();
  const load = dag.load(dag.entry, x, word);
  dag.store(load, x, load, word);
  expect(load.hasOneUse).toBe(true);
});

test("the structural hash ignores the order of creation and of commutative operands", () => {
  const hashOf = (isReversed, kind) => {
    const { dag, x, y } = emptyDag();
    const makers = [() => dag.binary("mul", x, 3), () => dag.binary("shl", y, 2)];
    const [a, b] = (isReversed ? makers.toReversed() : makers).map((make) => make());
    return dag.binary(kind, a, b).hash;
  };
  expect(hashOf(true, "add")).toBe(hashOf(false, "add"));
  expect(hashOf(true, "sub")).not.toBe(hashOf(false, "sub"));
});

test("a very deep graph is sorted, hashed, merged and removed without recursion", () => {
  const { dag, x, y, z, ret, kinds } = emptyDag();
  const tower = (base) => Array.from({ length: 50_000 }).reduce((below) => dag.binary("add", below, z), base);
  const root = ret(dag.entry, tower(x), tower(y));
  expect(dag.sort().every((node) => node.operands.every((operand) => operand.order < node.order))).toBe(true);
  expect(root.operand(1).hash).not.toBe(root.operand(2).hash);
  dag.replaceValue(y, x);
  expect(root.operand(1)).toBe(root.operand(2));
  dag.replaceValue(root.operand(1), x);
  expect(kinds()).toEqual(["entry", "register", "ret"]);
});

test("a cycle is reported", () => {
  const { dag, x, y, ret } = emptyDag();
  const inner = dag.binary("add", x, y);
  const outer = dag.binary("mul", inner, y);
  ret(dag.entry, outer);
  dag.setOperand(inner, 0, outer);
  expect(() => dag.sort()).toThrow(/cycle/);
});

test("it prints as text and for Graphviz", () => {
  const { dag, x, ret } = emptyDag();
  const load = dag.load(dag.entry, x, word);
  ret(load, load);
  expect(`${dag}`).toBe(
    "%entry:\n  t0 = entry\n  t1 = register i32 #0\n  t2 = load i32 [i32 align 4] ^t0, t1\n  t3 = ret ^t2, t2\n",
  );
  expect(dag.toGraphviz()).toContain("t0 -> t2 [style=dashed");
});
