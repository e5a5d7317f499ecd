import { expect, test } from "vitest";
import { lower } from "./machine.ts";

test("a load does its only extension itself, unless it is volatile or has another use", () => {
  const extensions = (load, result) =>
    lower(`define i32 @f(ptr %p) {
      %v = ${load} i8, ptr %p\n%wide = sext i8 %v to i32\n${result}\n}`)
      .ofKind("load")
      .map((node) => node.memory.extension);
  expect(extensions("load", "ret i32 %wide")).toEqual(["sext"]);
  expect(extensions("load volatile", "ret i32 %wide")).toEqual(["anyext"]);
  expect(extensions("load", "store i8 %v, ptr null\nret i32 %wide")).toEqual(["anyext"]);
});

test("calls of one function share their parts only if they pass the same things in the same way", () => {
  const sharesParts = (first, second) => {
    const calls = lower(`declare void @g(ptr, ...)
      define void @f(ptr %p) {
        call void (ptr, ...) @g(${first})\ncall void (ptr, ...) @g(${second})\nret void\n}`).ofKind("call");
    return calls[0].call.arguments === calls[1].call.arguments;
  };
  expect(sharesParts("ptr %p, i32 1", "ptr nonnull %p, i32 2")).toBe(true);
  expect(sharesParts("ptr %p, i32 1", "ptr inreg %p, i32 1")).toBe(false);
  expect(sharesParts("ptr %p, i32 1", "ptr %p, i64 1")).toBe(false);
  expect(sharesParts("ptr %p, i32 1", "ptr %p")).toBe(false);
});

test("a jump needs no DAG if it passes on only registers", () => {
  const passedByEdge = (value) => {
    const { lowering } = lower(`define i64 @f(i64 %x, i32 %y, i1 %c) {
      entry:\n%sum = add i64 %x, 1\n%wide = zext i32 %y to i64\nstore i64 %wide, ptr null\nbr i1 %c, label %edge, label %other
      edge:\nbr label %join
      other:\nstore i64 %sum, ptr null\nbr label %join
      join:\n%p = phi i64 [ ${value}, %edge ], [ %x, %other ]\nret i64 %p\n}`);
    return lowering.registersPassedBy(lowering.blocks.find(({ name }) => name === "edge"));
  };
  expect(passedByEdge("%sum")).toHaveLength(2);
  expect(passedByEdge("7")).toBeUndefined();
  // Its upper half is a constant, which no register holds.
  expect(passedByEdge("%wide")).toBeUndefined();
});
