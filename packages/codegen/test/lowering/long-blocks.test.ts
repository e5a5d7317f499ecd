import { Builder, Module, types } from "@ordo/core";
import { expect, test } from "vitest";
import { cutLongBlocks } from "../../src/prepare/long-blocks.ts";

/** The number of blocks that are left of one whose every step loads, adds and stores. */
function piecesOf(steps, isRunningSum) {
  const fn = new Module().addFunction("f", types.function(types.void, [types.ptr, types.i32]));
  const [pointer, start] = fn.arguments;
  const builder = new Builder(fn.addBlock());
  let sum = start;
  for (let i = 0; i < steps; i++) {
    sum = builder.add(isRunningSum ? sum : start, builder.load(types.i32, pointer));
    builder.store(sum, pointer);
  }
  builder.ret();
  cutLongBlocks(fn);
  return [...fn.blocks].length;
}

test("one long computation is cut into pieces", () => {
  expect(piecesOf(90_000, true)).toBe(135);
});

test("independent work stays whole, and so does a shorter computation", () => {
  expect([piecesOf(90_000, false), piecesOf(10_000, true)]).toEqual([1, 1]);
});
