// The bounds on the work of the order-driven passes, on the smaller programs of the benchmark corpus.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { expect, test } from "vitest";

const toolchain = await loadToolchain();

test.each(["bignum.c", "containers.cpp", "hashmap.c", "jpeg-roundtrip.c", "sprintf.c"])("%s", async (name) => {
  const path = fileURLToPath(new URL(`../../../tools/bench/corpus/${name}`, import.meta.url));
  const frontEnd = ["-w", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", path, "-o", "-"];
  const text = execFileSync("clang-22", frontEnd, { maxBuffer: 2 ** 28 });
  const statistics = new Map();
  // Guessing at every phi puts the bound of the fixed point to the hardest test.
  await compile({ name, text }, { ...toolchain, emit: "object", set: { "gvn.guess": "always" }, statistics });
  expect(statistics.get("gvn.loop-connectedness")).toBeGreaterThan(0);
  expect(statistics.get("gvn.max-iterations")).toBeLessThanOrEqual(statistics.get("gvn.loop-connectedness") + 3);
  expect(statistics.get("gvn.unsettled-cycles")).toBe(0);
  expect(statistics.get("dag-combine.visits")).toBeLessThan(2 * statistics.get("dag-combine.nodes"));
});
