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

test.each([
  [32, 33],
  [31, 34],
])("a sum that takes in the last one shifted by %i is known to have %i bits after a cut", (shift, bits) => {
  const fn = new Module().addFunction("f", types.function(types.void, [types.ptr]));
  const [pointer] = fn.arguments;
  const builder = new Builder(fn.addBlock());
  const word = () => builder.cast("zext", builder.load(types.i32, pointer), types.i64);
  let sum = word();
  for (let i = 0; i < 32_000; i++) {
    sum = builder.add(builder.add(word(), word()), builder.binary("lshr", sum, shift));
    builder.store(builder.cast("trunc", sum, types.i32), pointer);
  }
  builder.ret();
  cutLongBlocks(fn);
  const { kind, rhs, users } = fn.lastBlock.first;
  expect([kind, rhs.value, users.map((user) => user.kind)]).toEqual(["and", 2n ** BigInt(bits) - 1n, ["lshr"]]);
});
