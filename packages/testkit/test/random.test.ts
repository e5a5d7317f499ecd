import { defineFunctionPass } from "@ordo/core";
import { checkRandomPrograms } from "@ordo/testkit";
import { expect, test } from "vitest";

const withPass = (run) => ({
  plugins: [
    {
      name: "trial",
      manifest: { passes: [{ name: "trial", description: "A pass under test", stages: ["cleanup"] }] },
      load: () => ({ default: defineFunctionPass(run) }),
    },
  ],
});

const swapping = (kind) => (fn, context) => {
  for (const instruction of fn.instructions) {
    if (instruction.kind !== kind) continue;
    const { lhs, rhs } = instruction;
    instruction.setOperand(0, rhs);
    instruction.setOperand(1, lhs);
    context.count("swapped");
  }
};

test("a right pass gets its statistics", async () => {
  const statistics = await checkRandomPrograms(withPass(swapping("add")), 3);
  expect(statistics.get("trial.swapped")).toBeGreaterThan(0);
});

test("a wrong pass is caught, with the seed", async () => {
  await expect(checkRandomPrograms(withPass(swapping("sub")), 10)).rejects.toThrow(/program of seed \d+ goes wrong/);
});
