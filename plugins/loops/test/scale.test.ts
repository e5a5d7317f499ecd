import { dominators } from "@ordo/core";
import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test, vi } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const passes =
  "loop-rotate,licm,simple-loop-unswitch,indvars,loop-unroll<partial=true>,loop-idiom,loop-deletion,loop-reduce";

const opening = (k, from, start, bound) => `
  br label %test${k}
test${k}:
  %i${k} = phi i32 [ ${start}, %${from} ], [ %next${k}, %latch${k} ]
  %go${k} = icmp slt i32 %i${k}, ${bound}
  br i1 %go${k}, label %body${k}, label %exit${k}
body${k}:
  %wide${k} = sext i32 %i${k} to i64
  store volatile i64 %wide${k}, ptr @out`;

const closing = (k) => `
  br label %latch${k}
latch${k}:
  %next${k} = add nsw i32 %i${k}, 1
  br label %test${k}
exit${k}:`;

const wrap = (body) => `@out = global i64 0\ndefine void @f(i32 %n) {\nexit0:${body}\n ret void\n}`;
const numbers = (count) => Array.from({ length: count }, (_, i) => i + 1);

/** Each loop starts where the one before it stopped, or else is short enough to unroll. */
const sequence = (count) =>
  wrap(
    numbers(count)
      .map((k) => opening(k, `exit${k - 1}`, k % 50 === 1 ? 0 : `%i${k - 1}`, k % 50 === 1 ? 2 : "%n") + closing(k))
      .join(""),
  );

/** Each loop starts at the counter of the one around it. */
const nest = (count) =>
  wrap(
    numbers(count)
      .map((k) => (k === 1 ? opening(k, "exit0", 0, "%n") : opening(k, `body${k - 1}`, `%i${k - 1}`, "%n")))
      .join("") + numbers(count).reverse().map(closing).join(""),
  );

/** One loop, with an exit that is counted, and an address of its own, for each number. */
const manyExits = (count) => {
  const exits = numbers(count).map(
    (k) => `
  %at${k} = mul i32 %i1, ${k}
  store volatile i32 %at${k}, ptr @out
  %stop${k} = icmp eq i32 %i1, ${k}
  br i1 %stop${k}, label %exit1, label %on${k}
on${k}:`,
  );
  return wrap(opening(1, "exit0", 0, "%n") + exits.join("") + closing(1));
};

test.each([
  ["a loop with a thousand exits", manyExits],
  ["a sequence of a thousand loops", sequence],
  ["a nest of a thousand loops", nest],
])("%s needs no deep stack, and few dominator trees", { timeout: 120_000 }, async (_, make) => {
  const text = make(1000);
  const call = { entry: "f", args: [1] };
  const compute = vi.spyOn(dominators, "compute");
  const after = await optimize(parseModule(text), { plugins, passes });
  expect(compute.mock.calls.length).toBeGreaterThan(0);
  expect(compute.mock.calls.length).toBeLessThan(40);
  compute.mockRestore();
  expect(runDifference(interpret(parseModule(text), call), interpret(after, call))).toBeUndefined();
});
