// Builds programs for AArch64, and runs them under qemu-user.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { generate, run, scratch } from "../native.ts";

export const ARM = { triple: "aarch64-unknown-linux-gnu", flags: ["--target=aarch64-linux-gnu"] };
export const SYSTEM_ROOT = "/usr/aarch64-linux-gnu";

export const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
export const emulate = (program) => run("qemu-aarch64", ["-L", SYSTEM_ROOT, program]);
export const irOfFile = (name, ...flags) =>
  run("clang-22", [...ARM.flags, "-O1", "-w", ...flags, "-S", "-emit-llvm", "-o", "-", pathOf(name)]);

export function linkWithLld(...inputs) {
  run("clang++-22", [...ARM.flags, "-fuse-ld=lld", ...inputs, "-o", scratch("program")]);
  return scratch("program");
}

export async function linkWithOrdo(text, options) {
  await generate(text, ARM, { output: scratch("program"), libraries: ["m"], ...options });
  return options?.output ?? scratch("program");
}

export async function textOf(ir, options) {
  await generate(ir, ARM, { emit: "assembly", output: scratch("ordo.s"), ...options });
  return readFileSync(scratch("ordo.s"), "utf8");
}
