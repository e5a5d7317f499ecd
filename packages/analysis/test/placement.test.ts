import { createsLoopCarriedDependence, movesWorkIntoLoop } from "@ordo/analysis";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

const fn = parseModule(`
define i32 @f(i32 %a, i32 %n) {
entry:
  %outside = mul i32 %a, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %hoistable = add i32 %outside, 1
  %term = add i32 %hoistable, %i
  %total = add i32 %term, %sum
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %after = add i32 %total, %outside
  ret i32 %after
}`).getFunction("f");
const { outside, hoistable, term, total, sum, after } = Object.fromEntries(
  [...fn.instructions].map((one) => [one.name, one]),
);

test("work moves into a loop if it is outside it, or could be", () => {
  expect(movesWorkIntoLoop(outside, term)).toBe(true);
  expect(movesWorkIntoLoop(hoistable, term)).toBe(true);
  expect(movesWorkIntoLoop(term, total)).toBe(false);
  expect(movesWorkIntoLoop(outside, after)).toBe(false);
});

test("a dependence is carried only along the user's own cycle", () => {
  expect(createsLoopCarriedDependence(sum, total)).toBe(true);
  expect(createsLoopCarriedDependence(term, total)).toBe(false);
  expect(createsLoopCarriedDependence(total, after)).toBe(false);
});
