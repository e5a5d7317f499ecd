import { expect, test } from "vitest";
import { lower } from "./machine.ts";

const frozen = (type, computation) =>
  `define void @f(ptr %p, i32 %x, <2 x i32> %v) {\n%u = ${computation}\n%r = freeze ${type} %u\nstore ${type} %r, ptr %p\nret void\n}`;

test.each([
  ["i32", "add i32 undef, %x"],
  ["<2 x i32>", "insertelement <2 x i32> poison, i32 %x, i32 0"],
  ["<2 x i32>", "add <2 x i32> %v, <i32 1, i32 undef>"],
  ["<2 x i32>", "shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 poison>"],
])("freezing the %s of `%s` leaves nothing undefined", (type, computation) => {
  const { ofKind } = lower(frozen(type, computation));
  expect(ofKind("undef")).toEqual([]);
  expect(ofKind("store")).toHaveLength(type === "i32" ? 1 : 2);
});

test("clearing the instruction cache is refused by a machine that does not say how", () => {
  const text = `declare void @llvm.clear_cache(ptr, ptr)
    define void @f(ptr %p) {\ncall void @llvm.clear_cache(ptr %p, ptr %p)\nret void\n}`;
  expect(() => lower(text)).toThrow(/llvm\.clear_cache.*@f/);
});
