import { expect, test } from "vitest";
import {
  constants,
  DataLayout,
  foldBinary,
  foldCast,
  foldIntCompare,
  foldLoad,
  Module,
  readConstant,
  types,
} from "../../src/index.ts";

const layout = new DataLayout("e-i64:64");
const { i8, i16, i32, i64 } = types;
const { int } = constants;

test("integers wrap at their width, past what a number holds", () => {
  expect(foldBinary("mul", int(i32, -5), int(i32, 0x7fffffff), layout)).toBe(int(i32, 0x80000005));
  expect(foldBinary("add", int(i64, 2 ** 53 - 1), int(i64, 2), layout)).toBe(int(i64, 2n ** 53n + 1n));
  expect(foldBinary("shl", int(i8, 1), int(i8, 8), layout)?.kind).toBe("poison");
  expect(foldCast("zext", int(i8, -1), i32, layout)).toBe(int(i32, 255));
});

test("vectors fold lane by lane, and bitcast with the first lane lowest", () => {
  const pair = constants.aggregate(types.vector(i16, 2), [int(i16, 1), int(i16, 2)]);
  expect(foldCast("bitcast", foldBinary("add", pair, pair, layout)!, i32, layout)).toBe(int(i32, 0x00040002));
});

test("a load reads any type at any offset, across members and padding", () => {
  const record = constants.aggregate(types.struct([i8, i32, types.array(i8, 2)]), [
    int(i8, 1),
    int(i32, 0x3f800000),
    constants.bytes(Uint8Array.of(7, 8)),
  ]);
  expect(readConstant(record, 0, i64, layout)).toBe(int(i64, 0x3f80000000000001n));
  expect(readConstant(record, 4, types.float, layout)).toBe(constants.floatFromBits(types.float, 0x3f800000n));
  expect(readConstant(record, 7, i16, layout)).toBe(int(i16, 0x073f));
  expect(readConstant(record, 10, i32, layout)).toBeUndefined();
});

test("only a read-only variable that the linker cannot replace is read", () => {
  const module = new Module();
  const load = (name: string, options: object) =>
    foldLoad(module.addVariable(name, i32, { initializer: int(i32, 9), ...options }), i32, layout);
  expect(load("fixed", { isReadOnly: true })).toBe(int(i32, 9));
  expect(load("mutable", {})).toBeUndefined();
  expect(load("weak", { isReadOnly: true, linkage: "weak" })).toBeUndefined();
});

test("addresses differ only where no layout could make them equal", () => {
  const module = new Module();
  const [a, b] = ["a", "b"].map((name) => module.addVariable(name, i32, { initializer: int(i32, 0) }));
  const missing = module.addVariable("missing", i32, { linkage: "extern_weak" });
  expect(foldIntCompare("eq", a, b, layout)).toBe(constants.false);
  expect(
    foldIntCompare(
      "eq",
      constants.expression("getelementptr", types.ptr, [a, constants.int(types.i64, 4)], { sourceType: types.i8 }),
      b,
      layout,
    ),
  ).toBeUndefined();
  expect(foldIntCompare("ne", a, constants.null, layout)).toBe(constants.true);
  expect(foldIntCompare("ne", missing, constants.null, layout)).toBeUndefined();
});
