// What the builder makes of plain numbers, and the mistakes that it refuses.
import { Builder, constantOf, constants, Module, types, verifyModule } from "@ordo/core";
import { expect, test } from "vitest";

const { i1, i8, i32, i64, double, ptr } = types;

function start() {
  const module = new Module();
  const fn = module.addFunction("f", types.function(i32, [i8, i64, double, ptr, i1]));
  const [byte, wide, real, pointer, flag] = fn.arguments;
  const printf = module.declareFunction("printf", types.function(i32, [ptr], true));
  return { module, fn, b: new Builder(fn.addBlock("entry")), byte, wide, real, pointer, flag, printf };
}

test.each([
  ["256 does not fit in i8", ({ b, byte }) => b.add(byte, 256)],
  ["-129 does not fit in i8", ({ b, byte }) => b.icmp("eq", -129n, byte)],
  ["18446744073709551616 does not fit in i64", ({ b, wide }) => b.add(wide, 2n ** 64n)],
  ["1.5 is not an exact integer", ({ b, wide }) => b.add(wide, 1.5)],
  ["4294967296 does not fit in i32", ({ b, printf }) => b.call(printf, [0, 2 ** 32])],
  ["the number 1 cannot have the type ptr", ({ b, pointer }) => b.icmp("eq", pointer, 1)],
  ["7 needs a type", ({ b, pointer }) => b.store(7, pointer)],
  ["300 does not fit", ({ b }) => b.phi(i8).addIncoming(300, b.block)],
  ["300 does not fit", ({ b, byte, fn }) => b.switch(byte, fn.addBlock()).addCase(300, b.block)],
  ["300 does not fit", ({ module }) => module.addVariable("g", types.array(i8, 1), { initializer: [300] })],
  ["a string of 3 bytes", () => constantOf(types.array(i8, 2), "abc")],
  ["cannot start as a i64", ({ b, wide }) => b.variable(i8, "v", wide)],
  ["must have type i1", ({ b, byte }) => b.if(byte, () => {})],
  [
    "choose needs a type",
    ({ b, flag }) =>
      b.choose(
        flag,
        () => 1,
        () => 2,
      ),
  ],
  ["no intrinsic named llvm.ctpopp", ({ b, byte }) => b.intrinsic("ctpopp", [byte])],
  ["expected I (I, I)", ({ b, byte, wide }) => b.intrinsic("smax", [byte, wide])],
  ["literal number", ({ b, byte, flag }) => b.intrinsic("ctlz", [byte, flag])],
  ["no intrinsic named llvm.sadd.with.overflw", ({ b, byte }) => b.intrinsic("sadd.with.overflw", [byte, byte])],
  ["load has no option volatile", ({ b, pointer }) => b.load(i8, pointer, { volatile: true })],
  ["must be an object", ({ b, pointer }) => b.load(i8, pointer, 4)],
  ["an ordering must be one of", ({ b, pointer }) => b.load(i8, pointer, { ordering: "relaxed" })],
  ["the operation of atomicrmw", ({ b, pointer, byte }) => b.atomicrmw("plus", pointer, byte)],
  ["tail must be one of", ({ b, printf }) => b.call(printf, [0], { tail: true })],
  ["must be an array", ({ b, printf, pointer }) => b.call(printf, pointer)],
  ["bits of Flag", ({ b, byte }) => b.add(byte, 1, "nsw")],
  ["no binary operation named br", ({ b, byte }) => b.binary("br", byte, byte)],
  ["no cast named freeze", ({ b, byte }) => b.cast("freeze", byte, i8)],
  ["must be a type", ({ b, byte }) => b.phi(byte)],
  ["name before its value", ({ b }) => b.variable(i8, 5)],
  ["while takes functions", ({ b, flag }) => b.while(flag, () => {})],
  ["has no option init", ({ module }) => module.addVariable("g", i8, { init: 3 })],
  ["a linkage must be one of", ({ module }) => module.addVariable("g", i8, { linkage: "static" })],
  ["an array of types", () => types.function(i32)],
  ["type ptr cannot have", ({ b, printf }) => b.call(printf, [0]).addArgumentAttribute(0, "zeroext")],
  ["no attribute named noinlnie", ({ fn }) => fn.addAttribute("noinlnie")],
  ["type i8 cannot have the attribute noalias", ({ byte }) => byte.addAttribute("noalias")],
  ["cannot be declared as", ({ module }) => module.declareFunction("printf", types.function(i32, [ptr]))],
])("%s", (message, misuse) => {
  expect(() => misuse(start())).toThrow(message);
});

test("a number takes the type of its place", () => {
  const { b, byte, real, pointer, printf } = start();
  expect([255, -128].map((number) => b.add(byte, number).rhs.small)).toEqual([-1, -128]);
  expect(b.fcmp("olt", 2, real).lhs).toBe(constants.float(double, 2));
  expect(b.icmp("eq", pointer, 0).rhs).toBe(constants.null);
  expect(b.store(1, b.gep(types.struct([i8, double]), pointer, [0, 1])).value).toBe(constants.float(double, 1));
  expect(b.cmpxchg(b.alloca(i64), 0, 1).replacement).toBe(constants.int(i64, 1));
  expect(b.call(printf, [0, 1, 1n, 0.5]).arguments.map(({ type }) => type)).toEqual([ptr, i32, i64, double]);
  expect(b.intrinsic("umin", [1, byte]).callee.name).toBe("llvm.umin.i8");
  expect(b.intrinsic("fptosi.sat", [real], i32).callee.name).toBe("llvm.fptosi.sat.i32.f64");
});

test("an if whose arms both return leaves no block behind", () => {
  const { module, b, flag } = start();
  b.if(
    flag,
    () => b.ret(1),
    () => b.ret(2),
  );
  expect(b.block.isTerminated).toBe(true);
  expect(verifyModule(module)).toBeUndefined();
});

test("equal strings share a global until it is changed", () => {
  const { b } = start();
  const first = b.string("a");
  expect(b.string("a")).toBe(first);
  first.isReadOnly = false;
  expect(b.string("a")).not.toBe(first);
});

test("a call takes attributes by name", () => {
  const { b, byte, printf } = start();
  const call = b.call(printf, [0, byte]).addAttribute("cold").addArgumentAttribute(1, "zeroext");
  expect([call.hasAttribute("cold"), call.argumentAttributes(1).has("zeroext")]).toEqual([true, true]);
});

test("a wider object, or an instruction, serves as the options of an access", () => {
  const { b, pointer } = start();
  const first = b.load(i8, pointer, { align: 2, isVolatile: true, array: "cells" });
  expect(b.load(i8, pointer, first)).toMatchObject({ align: 2, isVolatile: true });
});
