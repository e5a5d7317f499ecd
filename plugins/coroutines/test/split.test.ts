// The interpreter cannot run a coroutine that is not split, so these tests run only the result.
import { readFileSync } from "node:fs";
import { loadPlugin, optimize } from "@ordo/driver/node";
import { interpret } from "@ordo/testkit";
import { expect, test } from "vitest";

const options = { plugins: [loadPlugin(new URL("..", import.meta.url))], passes: "coro-split", verifyEach: true };
const text = readFileSync(new URL("cases/hand-written.ll", import.meta.url), "utf8");

test("a hand-written coroutine runs", async () => {
  expect(interpret(await optimize(text, options), { entry: "main", args: [3n] }).result).toBe(3123n);
});

test.each([
  [
    "an alloca of varying size that lives across a suspension",
    "%field = getelementptr i32, ptr %early, i32 1",
    "%field = alloca i32, i32 %start",
  ],
  ["the promise of @count must be an alloca or null", "i32 4, ptr %promise,", "i32 4, ptr @count,"],
  [
    "a coroutine with llvm.coro.id.async",
    "%size =",
    "call token @llvm.coro.id.async(i32 0, i32 0, i32 0, ptr null)\n%size =",
  ],
])("%s is refused", async (message, from, to) => {
  await expect(optimize(text.replace(from, to), options)).rejects.toThrow(message);
});
