// What gdb shows of programs that qemu runs.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { DRIVER, randomProgram } from "../debugger/random-program.ts";
import { AT_STOPS, valuesIn } from "../debugger/session.ts";
import { objectOf, randomNumbers, run, scratch } from "../native.ts";
import { ARM, irOfFile, linkWithLld, linkWithOrdo, pathOf, SYSTEM_ROOT } from "./emulator.ts";

vi.setConfig({ testTimeout: 300_000 });

const UNOPTIMIZED = ["-g", "-Xclang", "-disable-llvm-passes"];

async function debug(program, script) {
  const socket = scratch("gdb.socket");
  rmSync(socket, { force: true });
  writeFileSync(scratch("script.gdb"), `set sysroot ${SYSTEM_ROOT}\ntarget remote ${socket}\n${script}`);
  const emulator = spawn("qemu-aarch64", ["-L", SYSTEM_ROOT, "-g", socket, program], { stdio: "ignore" });
  try {
    while (!existsSync(socket) && emulator.exitCode === null) await setTimeout(20);
    const options = { encoding: "utf8", maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "ignore"] } as const;
    return execFileSync("gdb-multiarch", ["-batch", "-nx", "-x", scratch("script.gdb"), program], options);
  } finally {
    emulator.kill("SIGKILL");
  }
}

test("gdb shows every kind of variable of unoptimized C", async () => {
  const path = pathOf("../debugger/kinds.c");
  const program = await linkWithOrdo(irOfFile(path, "-O0", ...UNOPTIMIZED), { level: 0 });
  run("llvm-dwarfdump-22", ["--verify", program]);
  // The emulator cannot tell gdb where a thread-local variable is.
  const wanted = [...readFileSync(path, "utf8").matchAll(/\/\/ (?!mine )(.*) -> (.*)/g)];
  const commands = wanted.map(([, expression]) => `echo \\n${expression} ->\\040\noutput ${expression}`);
  const log = await debug(program, ["break stop", "continue", "up", ...commands].join("\n"));
  expect(
    log
      .replace(/0x\w{6,} /g, "")
      .split("\n")
      .slice(-wanted.length),
  ).toEqual(wanted.map(([line]) => line.slice(3)));
});

// `ORDO_DEBUGGER_SEEDS=200` runs many more.
const SEEDS = Array.from({ length: Number(process.env.ORDO_DEBUGGER_SEEDS ?? 1) }, (_, index) => index + 1);

test.each(SEEDS)("random program %i: optimized code shows no value but the right one", async (seed) => {
  const path = scratch("random.c");
  writeFileSync(path, randomProgram(randomNumbers(seed)));
  run("clang-22", [...ARM.flags, "-w", "-c", "-xc", "-", "-o", scratch("driver.o")], DRIVER);
  run("clang-22", [...ARM.flags, "-w", "-g", "-c", path, "-o", scratch("reference.o")]);
  const valuesOf = async (object) =>
    valuesIn(await debug(linkWithLld(object, scratch("driver.o")), `${AT_STOPS}continue\n`));
  const expected = await valuesOf(scratch("reference.o"));
  // A tail call would leave no frame to look at.
  const ir = irOfFile(path, "-O2", ...UNOPTIMIZED, "-fno-optimize-sibling-calls");
  const shown = await valuesOf(await objectOf(ir, ARM, { passes: undefined }));
  expect(
    shown.flatMap((values, stop) => [...values].filter(([name, value]) => expected[stop].get(name) !== value)),
  ).toEqual([]);
  expect(shown.length).toBe(expected.length);
  expect(shown.some((values) => values.size > 0)).toBe(true);
});
