// Which nodes legalization leaves. That they compute the right values is tested on real machines, in the toolchain.
import { types } from "@ordo/core";
import { expect, test } from "vitest";
import { lower, smallMachine } from "./machine.ts";

const binary = (kind, type, rhs = "%b") =>
  `define ${type} @f(${type} %a, ${type} %b) {\n%r = ${kind} ${type} %a, ${rhs}\nret ${type} %r\n}`;

const STRUCTURE = "entry tokenfactor register export int undef slot symbol result call load store ret br condbr";
const SELECTABLE = new Set(`${STRUCTURE} add sub and or xor shl lshr ashr icmp trunc zext anyext`.split(" "));

test.each(["i1", "i7", "i32", "i33", "i64", "i200", "<3 x i8>", "<4 x i1>", "<2 x i128>"])(
  "arithmetic on %s needs only the basics",
  (type) => {
    for (const kind of ["add", "mul", "sdiv", "urem", "ashr"]) {
      const { nodes } = lower(binary(kind, type));
      expect(nodes.filter((node) => !SELECTABLE.has(node.kind)).map((node) => node.kind)).toEqual([]);
      expect(nodes.every((node) => [types.void, types.i1, types.i32].includes(node.type))).toBe(true);
    }
  },
);

test("a wide sum is one carry chain", () => {
  const links = lower(binary("add", "i128"), smallMachine(["addcarry"])).ofKind("addcarry");
  expect(links).toHaveLength(4);
  expect(links.slice(1).map((link) => link.operand(2))).toEqual(links.slice(0, 3).map((link) => link.result(1)));
});

test("division calls a helper, unless the divisor is a constant", () => {
  const machine = smallMachine(["mul", "umulhi", "smulhi"]);
  expect(lower(binary("udiv", "i64"), machine).called).toEqual(["__udivdi3"]);
  expect(lower(binary("srem", "i32"), machine).called).toEqual(["__modsi3"]);
  expect(lower(binary("sdiv", "i64", "1000"), machine).called).toEqual([]);
});

test("floats without registers are computed by helpers", () => {
  expect(lower(binary("fadd", "double")).called).toEqual(["__adddf3"]);
  expect(lower(binary("fmul", "half")).called.toSorted()).toEqual(["__extendhfsf2", "__mulsf3", "__truncsfhf2"]);
});

test("a misaligned load is split only where the machine needs that", () => {
  const text = "define i32 @f(ptr %p) {\n%v = load i32, ptr %p, align 2\nret i32 %v\n}";
  const sizes = (machine) =>
    lower(text, machine)
      .ofKind("load")
      .map((load) => load.memory.size);
  expect(sizes(smallMachine())).toEqual([2, 2]);
  expect(sizes(smallMachine([], { allowsMisalignedAccess: true }))).toEqual([4]);
});

test("an odd vector touches no byte past its end", () => {
  const machine = smallMachine([], { allowsMisalignedAccess: true });
  const stores = lower(
    "define void @f(ptr %p, <3 x i24> %v) {\nstore <3 x i24> %v, ptr %p\nret void\n}",
    machine,
  ).ofKind("store");
  expect(Math.max(...stores.map(({ memory }) => memory.offset + memory.size))).toBe(9);
});

test("a target's own lowering sees the pieces of an illegal operand", () => {
  const own = (node, dag) =>
    dag.nodeOf(
      "parts",
      node.type,
      node.operand(0).operands.map((limb) => dag.target("mix", limb.type, [limb])),
    );
  const machine = smallMachine([], { operations: [{ kinds: ["mul"], types: [types.i64], lower: own }] });
  expect(lower(binary("mul", "i64"), machine).ofKind("target")).toHaveLength(2);
});

test("an unknown intrinsic is named, with its function", () => {
  const text = "declare void @llvm.mystery()\ndefine void @f() {\ncall void @llvm.mystery()\nret void\n}";
  expect(() => lower(text)).toThrow("the intrinsic llvm.mystery is not supported (in @f)");
});
