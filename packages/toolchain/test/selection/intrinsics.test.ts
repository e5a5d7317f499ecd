// Every intrinsic in clang's headers, from SSE to AVX2, gives the bits that it gives under LLVM.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { irOf, link, objectOf, run, scratch, TARGETS } from "../native.ts";
import { FLAGS, programOfIntrinsics } from "./headers.ts";

const hostFlags = readFileSync("/proc/cpuinfo", "utf8").split(/\s/);
const missing = ["avx2", "bmi2", "fma", "adx", "aes", "sha_ni"].filter((flag) => !hostFlags.includes(flag));

test.for(TARGETS)("on $name", { timeout: 300_000 }, async (target, { skip }) => {
  skip(missing.length > 0, `this processor lacks ${missing}, and qemu does not emulate SHA`);
  const module = irOf(programOfIntrinsics(target), target, ...FLAGS);
  run("llc-22", ["-O0", "-fast-isel=0", "-relocation-model=pic", "-filetype=obj", "-o", scratch("llc.o")], module);
  const lines = (object) => run(link(target, object)).split("\n");
  const expected = lines(scratch("llc.o"));
  const names = new Set(expected.map((line) => line.split(" ")[0]));
  expect(names.size).toBeGreaterThan(850);
  expect([...names]).toEqual(expect.arrayContaining(["_mm256_mask_i64gather_pd", "_mm_cmpestri", "_mm_maskstore_ps"]));
  const found = lines(await objectOf(module, target));
  expect(expected.filter((line, i) => line !== found[i])).toEqual([]);
});
