import { loadPlugin } from "@ordo/driver/node";
import { checkRandomPrograms } from "@ordo/testkit";
import { expect, test } from "vitest";

test("random programs keep their meaning", async () => {
  const statistics = await checkRandomPrograms({ plugins: [loadPlugin(new URL("..", import.meta.url))] });
  expect(statistics.get("instcombine.rewrites")).toBeGreaterThan(0);
}, 120_000);
