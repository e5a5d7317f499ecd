import { type Call, constants, types, verifyFunction } from "@ordo/core";
import { parseModule, printFunction } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import {
  CloneMap,
  cloneBlocks,
  inlineCall,
  removeDeadCode,
  removeUnreachableBlocks,
  SsaUpdater,
  splitEdge,
} from "../src/index.ts";

function parse(text: string) {
  const fn = parseModule(text).getFunction("f")!;
  const byName = <T extends { name: string }>(items: Iterable<T>) =>
    Object.fromEntries([...items].map((item) => [item.name, item]));
  return { fn, blocks: byName(fn.blocks), values: byName(fn.instructions) };
}

const NESTED_LOOPS = `define i32 @f(i1 %c) {
  entry: br label %outer
  outer: br label %inner
  inner: %i = phi i32 [ 0, %outer ], [ %next, %inner ]
    %next = add i32 %i, 1
    br i1 %c, label %inner, label %latch
  latch: br i1 %c, label %outer, label %exit
  exit: ret i32 0
}`;

test("the SSA updater adds a phi only where two definitions meet", () => {
  const { fn, blocks } = parse(NESTED_LOOPS);
  const updater = new SsaUpdater(types.i32, "v");
  updater.define(blocks.entry, constants.int(types.i32, 1));
  updater.define(blocks.latch, constants.int(types.i32, 2));
  expect(updater.valueAtEnd(blocks.inner)).toBe(blocks.outer.first);
  expect([...blocks.inner.phis]).toHaveLength(1);
  verifyFunction(fn);
});

test("a cycle of values that nothing needs is dead", () => {
  expect(removeDeadCode(parse(NESTED_LOOPS).fn)).toBe(2);
});

test("a dead cycle goes though it hangs off a live one, and a cycle with a distant effect stays", () => {
  const { fn, values } = parse(`define void @f(ptr %p) {
    entry: br label %loop
    loop: %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
      %total = add i32 %sum, %i
      %next = add i32 %i, 1
      ${[1, 2, 3, 4, 5, 6, 7].map((n) => `%x${n} = mul i32 ${n === 1 ? "%next" : `%x${n - 1}`}, 3`).join("\n")}
      store i32 %x7, ptr %p
      br label %loop
  }`);
  expect(removeDeadCode(fn)).toBe(2);
  expect([values.sum.isAttached, values.i.isAttached]).toEqual([false, true]);
});

test("a copied loop uses its own values, and leaves where the original does", () => {
  const { blocks, values } = parse(NESTED_LOOPS);
  const map = new CloneMap();
  const [copy] = cloneBlocks([blocks.inner], map);
  expect(copy.successors).toEqual([copy, blocks.latch]);
  expect([...copy.phis][0].incomingFor(copy)).toBe(map.value(values.next));
  expect(map.value(values.next)).not.toBe(values.next);
});

test("splitting an edge into a landing pad gives each side its own", () => {
  const { fn, blocks } = parse(`declare void @g()
    define i32 @f() personality ptr @g {
    entry: invoke void @g() to label %next unwind label %pad
    next: invoke void @g() to label %done unwind label %pad
    done: ret i32 0
    pad: %which = phi i32 [ 1, %entry ], [ 2, %next ]
      %e = landingpad { ptr, i32 } cleanup
      ret i32 %which
  }`);
  expect(splitEdge(blocks.entry, blocks.pad)!.isLandingPad).toBe(true);
  expect(blocks.pad.isLandingPad).toBe(false);
  verifyFunction(fn);
});

test("inlining skips what the arguments rule out, and keeps both entries of an irreducible loop", () => {
  const { fn, values } = parse(`declare void @never()
    define i32 @g(i1 %first, i1 %skip, i1 %c) {
    entry: br i1 %skip, label %start, label %dead
    dead: call void @never()
      ret i32 9
    start: br i1 %first, label %a, label %b
    a: br i1 %c, label %b, label %exit
    b: br label %a
    exit: ret i32 1
    }
    define i32 @f(i1 %c) {
      %one = call i32 @g(i1 true, i1 true, i1 %c)
      %two = call i32 @g(i1 false, i1 true, i1 %c)
      ret i32 %two
    }`);
  expect([values.one, values.two].flatMap((call) => inlineCall(call as Call))).toEqual([]);
  removeUnreachableBlocks(fn);
  verifyFunction(fn);
  expect(printFunction(fn).match(/br i1 %c/g)).toHaveLength(2);
  expect(printFunction(fn)).toContain("ret i32 1");
});
