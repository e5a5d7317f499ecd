// Builds and runs native programs for the tests of the x86 targets.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { afterAll, expect } from "vitest";

export const TARGETS = [
  { name: "x86_64", triple: "x86_64-unknown-linux-gnu", flags: ["-m64"] },
  { name: "i386", triple: "i386-unknown-linux-gnu", flags: ["-m32", "-msse2", "-mfpmath=sse"] },
];

/** Newer processors, each with the model of qemu that has its features and no more. */
export const PROCESSORS = { core2: "core2duo", nehalem: "Nehalem", sandybridge: "SandyBridge", "x86-64-v3": "Haswell" };

export const toolchain = await loadToolchain();
const folder = mkdtempSync(join(tmpdir(), "ordo-native-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** The path of a file that is removed after the tests. */
export const scratch = (name) => join(folder, name);

/** What a program prints. It must succeed. */
export function run(program, args = [], input = "") {
  const { status, signal, error, stdout, stderr } = spawnSync(program, args, {
    input,
    encoding: "utf8",
    timeout: 120_000,
    maxBuffer: 2 ** 28,
  });
  expect(error ?? signal ?? status, `${program}: ${stderr || stdout}`).toBe(0);
  return stdout;
}

/** What a program prints on an emulated processor, where an instruction that it lacks is a fault. */
export function runOn(model, { name }, program) {
  return run(`qemu-${name}`, ["-cpu", model, program]);
}

/** The IR of C source, after LLVM's optimizer. */
export function irOf(source, { flags }, ...more) {
  return run("clang-22", [...flags, "-O1", "-w", ...more, "-S", "-emit-llvm", "-o", "-", "-xc", "-"], source);
}

/** Runs the back end alone, with its checks. */
export function generate(text, { triple }, options) {
  return compile(
    { name: "test.ll", text },
    { ...toolchain, triple, level: 2, passes: "verify", verifyEach: true, ...options },
  );
}

/** The path of an object that the back end makes of `text`. */
export async function objectOf(text, target, options = {}) {
  await generate(text, target, { emit: "object", output: scratch("ordo.o"), ...options });
  return scratch("ordo.o");
}

/** The path of the program that gcc links from `inputs`. */
export function link({ flags }, ...inputs) {
  run("gcc", [...flags, ...inputs, "-lm", "-o", scratch("program")]);
  return scratch("program");
}

/** A seeded source of integers below 2^31. */
export function randomNumbers(seed) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 1;
  };
}
