import { loops } from "@ordo/analysis";
import { constants, verifyModule } from "@ordo/core";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, randomModule, runDifference } from "@ordo/testkit";
import { canCopyLoop, canonicalizeLoops, versionLoop } from "@ordo/transform";
import { expect, test } from "vitest";

test("every loop of a random graph becomes canonical, and either version of it does the same", {
  timeout: 60_000,
}, () => {
  let versioned = 0;
  for (let seed = 1; seed <= 60; seed++) {
    const module = randomModule(seed, { blocks: 14 });
    const before = interpret(module);
    for (const fn of module.functions.filter(({ isDeclaration }) => !isDeclaration)) {
      canonicalizeLoops(fn);
      const { all } = fn.analysis(loops);
      expect(
        all.every((loop) => loop.isCanonical),
        `seed ${seed}`,
      ).toBe(true);
      for (const loop of all.filter((each) => each.height === 0 && canCopyLoop(each)))
        versionLoop(loop, constants.bool(versioned++ % 2 === 0));
    }
    verifyModule(module);
    expect(runDifference(before, interpret(module)), `seed ${seed}`).toBeUndefined();
  }
  expect(versioned).toBeGreaterThan(20);
});

test("loops that unwind to one landing pad each get their own", () => {
  const loop = (name, next) => `${name}:\n %${name}.go = invoke i1 @g() to label %${name}.latch unwind label %pad
    ${name}.latch:\n br i1 %${name}.go, label %${name}, label %${next}\n`;
  const module = parseModule(`declare i1 @g()
    define void @f() personality ptr @g {
    entry:
      %first = invoke i1 @g() to label %a unwind label %pad
    ${loop("a", "b")}${loop("b", "c")}${loop("c", "done")}
    done:
      ret void
    pad:
      %exception = landingpad { ptr, i32 } cleanup
      resume { ptr, i32 } %exception
    }`);
  const fn = module.getFunction("f");
  canonicalizeLoops(fn);
  verifyModule(module);
  expect(fn.analysis(loops).all.map(({ isCanonical }) => isCanonical)).toEqual([true, true, true]);
});
