// Random trees of operations compute what they do under llc, for the baseline and for newer processors.
// ORDO_SEED picks other trees.
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { link, objectOf, PROCESSORS, randomNumbers, run, runOn, scratch, TARGETS } from "../native.ts";
import { FAMILIES, generateKernels } from "./kernels.ts";

const DRIVER = fileURLToPath(new URL("driver.c", import.meta.url));
const SEED = Number(process.env.ORDO_SEED ?? 1);

describe.each(TARGETS)("$name", (target) => {
  test.each(Object.keys(FAMILIES))(
    "%s kernels",
    async (family) => {
      const { kernels, module } = generateKernels(family, randomNumbers(SEED), 150);
      run("gcc", [...target.flags, "-O1", "-c", DRIVER, "-o", scratch("driver.o")]);
      const hashes = (object) => run(link(target, "-no-pie", scratch("driver.o"), object)).split("\n");
      const reference = ["-O0", "-fast-isel=0", "-mattr=+sse2,+cmov", `-mtriple=${target.triple}`, "-filetype=obj"];
      run("llc-22", [...reference, "-o", scratch("llc.o")], module);
      const expected = hashes(scratch("llc.o"));
      expect(new Set(expected).size).toBeGreaterThan(kernels.length / 2);
      for (const options of [{ level: 0, relocationModel: "static" }, { level: 2 }]) {
        const found = hashes(await objectOf(module, target, options));
        expect(kernels.filter((_, i) => found[i] !== expected[i]).join("\n")).toBe("");
      }
      for (const [processor, model] of Object.entries(PROCESSORS)) {
        if (family !== "vector" && processor !== "x86-64-v3") continue;
        const object = await objectOf(module.replaceAll("nounwind", `nounwind "target-cpu"="${processor}"`), target);
        const found = runOn(model, target, link(target, "-no-pie", scratch("driver.o"), object)).split("\n");
        expect(kernels.filter((_, i) => found[i] !== expected[i]).join("\n"), processor).toBe("");
      }
    },
    120_000,
  );
});
