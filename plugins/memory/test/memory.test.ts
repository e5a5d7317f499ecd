import { loadPlugin, optimize } from "@ordo/driver/node";
import { fileTests, interpret, randomModule, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];

for (const { name, run } of fileTests(new URL("cases", import.meta.url), { plugins })) test(name, run);

test("random programs keep their meaning", async () => {
  for (let seed = 1; seed <= 200; seed++) {
    const after = await optimize(randomModule(seed), { plugins, passes: "memcpyopt,dse", verifyEach: true });
    expect(runDifference(interpret(randomModule(seed)), interpret(after)), `seed ${seed}`).toBeUndefined();
  }
});
