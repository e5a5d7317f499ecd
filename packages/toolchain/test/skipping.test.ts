// Skipping a pass where it has just found nothing to do never changes the output.
import { fileURLToPath } from "node:url";
import { compile } from "@ordo/driver/node";
import { printModule } from "@ordo/llvm-ir";
import { randomModule } from "@ordo/testkit";
import { expect, test } from "vitest";
import { run, TARGETS, toolchain } from "./native.ts";

async function expectSameWithoutSkipping(text, options) {
  const [skipping, thorough] = [new Map(), new Map()];
  const assemble = (more) => compile(text, { ...toolchain, emit: "assembly", ...options, ...more });
  expect(await assemble({ statistics: skipping })).toBe(await assemble({ statistics: thorough, skipNothing: true }));
  expect(skipping.get("dag-combine.nodes")).toBeLessThan(thorough.get("dag-combine.nodes"));
}

test.each(["bignum.c", "containers.cpp", "hashmap.c", "sprintf.c"])("on %s", async (name) => {
  const path = fileURLToPath(new URL(`../../../tools/bench/corpus/${name}`, import.meta.url));
  const frontEnd = ["-w", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", path, "-o", "-"];
  await expectSameWithoutSkipping(run("clang-22", frontEnd), {});
});

test("on random programs", async () => {
  for (let seed = 1; seed <= Number(process.env.ORDO_SEEDS ?? 20); seed++) {
    const text = printModule(randomModule(seed, { blocks: 20, hasUnusualTypes: seed % 3 === 0 }));
    await expectSameWithoutSkipping(text, { triple: TARGETS[seed % 2].triple, level: seed % 4 < 2 ? 2 : 3 });
  }
});

test("a pass does with new options what it would do had it not run before", async () => {
  const text = "define i32 @f(i32 %a, i32 %b) {\n%x = add nsw i32 %a, 7\n%y = add nsw i32 %x, %b\nret i32 %y\n}";
  const after = (input, passes) => compile(input, { ...toolchain, emit: "ir", passes });
  const together = await after(text, "instcombine,instcombine<final=true>");
  expect(together).toBe(await after(await after(text, "instcombine"), "instcombine<final=true>"));
  expect(together).not.toContain("nsw");
});
