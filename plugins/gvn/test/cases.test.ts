import { loadPlugin } from "@ordo/driver/node";
import { fileTests } from "@ordo/testkit";
import { test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];

for (const guess of ["always", "promising"]) {
  const passes = `gvn<guess=${guess}>,dce`;
  for (const { name, run } of fileTests(new URL("cases", import.meta.url), { plugins, passes }))
    test(`${name}, guessing ${guess}`, run);
}
