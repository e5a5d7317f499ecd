// The example RV32IM target, installed outside the checkout as a third party's would be, with its programs run under
// qemu-user. It has one register class and sixteen operations, so it shows that `codegen` assumes nothing of x86.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { printModule } from "@ordo/llvm-ir";
import { interpret, randomModule } from "@ordo/testkit";
import { afterAll, expect, test, vi } from "vitest";
import { catalogue } from "../operations/catalogue.ts";
import { programFor, randomSource } from "../operations/program.ts";

vi.setConfig({ testTimeout: 600_000 });

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "ordo-rv32-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const plugin = join(scratch, "target-rv32");
cpSync(pathOf("../../../../docs/examples/plugins/target-rv32"), plugin, { recursive: true });
mkdirSync(join(plugin, "node_modules/@ordo"), { recursive: true });
symlinkSync(pathOf("../../../elf"), join(plugin, "node_modules/@ordo/elf"));

function run(program, ...args) {
  const { status, signal, error, stdout, stderr } = spawnSync(program, args, { cwd: scratch, encoding: "utf8" });
  expect(error ?? signal ?? status, `${program}: ${stderr}`).toBe(0);
  return stdout;
}

const ordo = (...args) =>
  run(
    process.execPath,
    pathOf("../../bin/ordo.js"),
    ...args,
    `-load-pass-plugin=${plugin}`,
    "-mtriple=riscv32",
    "-verify-each",
  );

function outputOf(input, level) {
  ordo("build", level, input, pathOf("library.ll"), "-o", "program");
  return run("qemu-riscv32", "./program");
}

function saved(text) {
  writeFileSync(join(scratch, "input.ll"), text);
  return "input.ll";
}

test.each([
  ["frames.ll", "-O0"],
  ["../programs/lowering-aggregates.ll", "-O0"],
  ["../programs/lowering-edges.ll", "-O2"],
])("%s succeeds at %s", (name, level) => {
  expect(outputOf(pathOf(name), level)).toBe("");
});

test.each([1, 2, 3])("random program %i prints what the interpreter does", (seed) => {
  const module = randomModule(seed, { blocks: 30, hasUnusualTypes: true });
  expect(outputOf(saved(printModule(module)), seed === 1 ? "-O0" : "-O2")).toBe(interpret(module).output);
});

test("operations on every type agree with the interpreter", () => {
  const oneIn = process.env.ORDO_OPERATIONS === "all" ? 1 : 64;
  const random = randomSource(32);
  const needsLibm = /llvm\.(sqrt|floor|ceil|trunc|rint|round)/;
  const operations = [...catalogue.values()].flat().filter(({ body }) => !needsLibm.test(body) && random(oneIn) === 0);
  const printed = outputOf(saved(programFor(operations, 12, random)), "-O1");
  expect([...printed.matchAll(/^(\w+) /gm)].map(([, number]) => operations[Number.parseInt(number, 16)].body)).toEqual(
    [],
  );
});

test("LLVM assembles its text into the same code", () => {
  const input = saved(printModule(randomModule(4, { blocks: 30 })));
  ordo("llc", input, "-o", "text.s");
  ordo("llc", input, "-filetype=obj", "-o", "ours.o");
  run("llvm-mc-22", "-triple=riscv32", "-mattr=+m", "-filetype=obj", "text.s", "-o", "theirs.o");
  const [ours, theirs] = ["ours.o", "theirs.o"].map((object) => run("llvm-readelf-22", "-x", ".text", object));
  expect(ours.length).toBeGreaterThan(1000);
  expect(ours).toBe(theirs);
});
