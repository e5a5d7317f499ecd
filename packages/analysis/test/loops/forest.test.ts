import { loops } from "@ordo/analysis";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

/** The blocks of each loop, when `outer` leads to `first` and to the given block. */
function loopsWhenAlsoEntering(block: string): string[] {
  const fn = parseModule(`define void @f(i1 %c) {
  entry:
    br label %outer
  outer:
    br i1 %c, label %first, label %${block}
  first:
    br label %second
  second:
    br i1 %c, label %first, label %latch
  latch:
    br i1 %c, label %outer, label %done
  done:
    ret void
  }`).getFunction("f")!;
  return fn.analysis(loops).all.map(({ blocks }) => blocks.map(({ name }) => name).join(" "));
}

test("a cycle with one entry is a loop", () => {
  expect(loopsWhenAlsoEntering("latch")).toEqual(["outer first second latch", "first second"]);
});

test("a cycle with two entries is none, and belongs to the loop around it", () => {
  const [only, ...others] = loopsWhenAlsoEntering("second");
  expect(only.split(" ").sort()).toEqual(["first", "latch", "outer", "second"]);
  expect(others).toEqual([]);
});
