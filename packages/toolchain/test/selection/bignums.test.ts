import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { generate, irOf, link, objectOf, run, runOn, scratch, TARGETS } from "../native.ts";

const path = join(import.meta.dirname, "bignums.c");
const source = readFileSync(path, "utf8");

describe.each(TARGETS)("limbs on $name", (target) => {
  const flags = ["-O2", "-fno-strict-aliasing"];
  const written = irOf(source, target, ...flags, "-Xclang", "-disable-llvm-passes");
  const optimized = irOf(source, target, ...flags);
  const codeOf = async (text, options) => {
    const assembly = await generate(text, target, { emit: "assembly", ...options });
    return (name) => assembly.slice(assembly.indexOf(`\n${name}:`)).split(".cfi_endproc")[0];
  };
  const count = (code, pattern) => code.match(new RegExp(`^\\t${pattern}`, "gm"))?.length ?? 0;

  const outputOf = (object) => run(link(target, object, "-DDRIVER", path));
  run("clang-22", [...target.flags, "-c", path, "-o", scratch("peer.o")]);
  const expected = outputOf(scratch("peer.o"));

  test("give what clang's unoptimized code gives", async () => {
    expect(outputOf(await objectOf(written, target, { passes: undefined }))).toBe(expected);
    expect(outputOf(await objectOf(optimized, target))).toBe(expected);
  });

  test.each(["+bmi2", "+bmi2,+adx"])("give that with %s too", async (features) => {
    const executable = link(target, await objectOf(written, target, { passes: undefined, features }), "-DDRIVER", path);
    expect(runOn("Broadwell", target, executable)).toBe(expected);
  });

  test("are multiplied by rows with four additions a step, three with BMI2, and two with ADX", async () => {
    const additions = async (features, name) => {
      const code = (await codeOf(written, { passes: undefined, features }))(name);
      expect(count(code, "(set|bt)"), code).toBe(0);
      return count(code, "ad[dco]") - count(code, "add.*sp$");
    };
    for (const name of ["rows", "rows_compared"]) {
      // The first row is one chain, and each later one starts with two additions and has three steps.
      expect(await additions("", name)).toBeLessThanOrEqual(6 + 3 * (2 + 3 * 4));
      expect(await additions("+bmi2", name)).toBeLessThanOrEqual(4 + 3 * (2 + 3 * 3 + 1));
      expect(await additions("+bmi2,+adx", name)).toBeLessThanOrEqual(4 + 3 * (2 + 3 * 2 + 2));
    }
    expect((await codeOf(written, { passes: undefined, features: "+bmi2,+adx" }))("rows_in_place")).not.toContain(
      "adox",
    );
  });

  test("keep their carry in the flags round a loop, and update memory in place", async () => {
    const code = await codeOf(written, { passes: undefined });
    for (const name of ["add_widened", "add_compared", "add_checked", "subtract_masked", "subtract_compared"]) {
      const [loop] = code(name).match(/^(\.L\w+):\n(?:\t.*\n)*?\tjne\s+\1$/m);
      expect([count(loop, "(adc|sbb)"), count(loop, "(bt|set|add|sub|cmp)")], loop).toEqual([1, 0]);
    }
    expect(count(code("in_place"), "sbb.*\\)$")).toBe(4);
    expect(count(code("columns"), "(add|adc|set|bt)")).toBeLessThanOrEqual(3 * 16 + 4);
    expect(count(code("tested_bits"), "(shr|and)")).toBe(0);
  });

  test("are one chain after LLVM's vectorizer has paired them", async () => {
    const code = await codeOf(optimized);
    for (const name of ["signed_limbs", "signed_pairs"]) expect(count(code(name), "(adc|psub|pshuf)"), name).toBe(0);
  });
});
