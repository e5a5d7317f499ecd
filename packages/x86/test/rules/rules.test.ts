import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { CONDITIONS } from "../../src/select/comparisons.ts";
import { FAMILIES } from "../../src/select/selector.ts";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("a wrong mnemonic, operand or pattern fails the build", () => {
  const compiler = path("../../../../node_modules/typescript/bin/tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [compiler, "-p", path(".")], { encoding: "utf8" });
  expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: "" });
});

test("no two rules have one name", () => {
  const names = [...FAMILIES, CONDITIONS].flatMap(({ rules }) => Object.keys(rules));
  expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
});
