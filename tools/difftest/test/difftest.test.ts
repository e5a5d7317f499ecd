import { constants, defineFunctionPass } from "@ordo/core";
import { blame, failureOf, GENERATORS, reduce, WRONG_OUTPUT } from "@ordo/difftest";
import { loadToolchain } from "@ordo/toolchain";
import { describe, expect, test } from "vitest";

describe.each([
  ["x86_64", { csmith: 3, random: 20, "random-llvm": 3 }],
  ["i386", { csmith: 3, random: 20, "random-llvm": 3 }],
  ["broadwell", { loops: 1, random: 8 }],
  ["aarch64", { random: 8, "random-llvm": 1 }],
  ["wasm32", { csmith: 1, random: 8, "random-llvm": 1 }],
  ["wasm32-simd", { random: 8 }],
])("on %s", (target, counts) => {
  test.each(Object.entries(counts))("%s programs run right", async (name, seeds) => {
    let runs = 0;
    for (let seed = 1; seed <= seeds; seed++) {
      const subject = GENERATORS[name](seed, target);
      for (const level of subject ? [0, 2] : []) {
        const failure = await failureOf(subject, { target, level, options: { verifyEach: true } });
        expect(failure, `seed ${seed} at -O${level}`).toBeUndefined();
        runs++;
      }
    }
    expect(runs).toBeGreaterThan(seeds);
  });
});

test("a faulty pass is caught, blamed and given a smaller input", async () => {
  const sabotage = defineFunctionPass((fn) => {
    for (const instruction of fn.instructions) {
      if (instruction.kind === "ret" && fn.name === "subject")
        instruction.setOperand(0, constants.int(instruction.value.type, 77));
    }
  });
  const saboteur = {
    name: "saboteur",
    version: "1.0.0",
    manifest: { passes: [{ name: "sabotage", description: "Spoils a result", stages: ["late"] }] },
    load: async () => ({ sabotage }),
  };
  const { plugins } = await loadToolchain();
  const setup = { target: "x86_64", level: 1, options: { plugins: [...plugins, saboteur] } };
  const subject = GENERATORS.random(1, "x86_64");
  expect(await failureOf(subject, setup)).toBe(WRONG_OUTPUT);
  expect(await blame(subject, setup)).toMatch(/^sabotage on subject/);
  const smaller = await reduce(subject, setup, 40);
  expect(await failureOf(smaller, setup)).toBe(WRONG_OUTPUT);
  expect(smaller.ir.length).toBeLessThan(subject.ir.length / 3);
});
