import { loadPlugin } from "@ordo/driver/node";
import { fileTests } from "@ordo/testkit";
import { test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];

for (const { name, run } of fileTests(new URL("cases", import.meta.url), {
  plugins,
  passes: "coro-split",
  verifyEach: true,
}))
  test(name, run);
