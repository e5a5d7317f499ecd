import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { compile } from "@ordo/driver/node";
import { readObject } from "@ordo/elf";
import { expect, test, vi } from "vitest";
import { link, randomNumbers, run, scratch, TARGETS, toolchain } from "../native.ts";
import { DRIVER, randomProgram } from "./random-program.ts";
import { valuesAtStops } from "./session.ts";

vi.setConfig({ testTimeout: 300_000 });

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

function irOf(path, { flags }, level, ...more) {
  const frontEnd = ["-w", `-O${level}`, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-"];
  return { name: "test.ll", text: run("clang-22", [...flags, ...frontEnd, ...more, path]) };
}

function saved(name, text) {
  writeFileSync(scratch(name), text);
  return scratch(name);
}

/** The path of an object whose debugging information LLVM accepts. */
async function objectOf(input, target, level, emit = "object") {
  const object = scratch("test.o");
  const output = emit === "object" ? object : scratch("test.s");
  await compile(input, { ...toolchain, triple: target.triple, level, emit, output });
  if (emit === "assembly") run("as", [target.flags[0].replace("m", "-"), output, "-o", object]);
  run("llvm-dwarfdump-22", ["--verify", object]);
  return object;
}

function gdb(executable, ...commands) {
  const args = ["-batch", "-nx", ...commands.flatMap((command) => ["-ex", command]), executable];
  return execFileSync("gdb", args, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
}

/** What `print` shows for each line of the form `// expression -> value` in a program, in the caller of `stop`. */
function expectPrinted(path, executable) {
  const wanted = [...readFileSync(path, "utf8").matchAll(/\/\/ (.*) -> (.*)/g)];
  const commands = wanted.flatMap(([, expression]) => [`echo \\n${expression} ->\\040`, `output ${expression}`]);
  const log = gdb(executable, "break stop", "run", "up", ...commands).replace(/0x\w{6,} /g, "");
  expect(log.split("\n").slice(-wanted.length)).toEqual(wanted.map(([line]) => line.slice(3)));
}

test.each([
  ["x86_64", "object"],
  ["i386", "assembly"],
])("%s, as an %s: gdb shows every kind of variable of unoptimized C", async (name, emit) => {
  const target = TARGETS.find((each) => each.name === name);
  const path = pathOf("kinds.c");
  const executable = link(target, await objectOf(irOf(path, target, 0, "-g"), target, 0, emit));
  expectPrinted(path, executable);
  expect(gdb(executable, "break inspect", "run")).toContain("inspect (length=3, wide=-5000000000, ratio=0.5,");
});

test("gdb shows C++ classes, in two modules that Ordo links", async () => {
  const [target] = TARGETS;
  const inputs = [pathOf("classes.cpp"), saved("other.c", "static int count = 2; void stop(void) { count++; }")];
  const output = scratch("classes");
  const modules = inputs.map((path) => irOf(path, target, 0, "-g"));
  await compile(modules, {
    ...toolchain,
    triple: target.triple,
    level: 0,
    emit: "executable",
    output,
    libraries: ["stdc++"],
  });
  run("llvm-dwarfdump-22", ["--verify", output]);
  expectPrinted(inputs[0], output);
  expect(gdb(output, "break stop", "run", "print count")).toContain("$1 = 2");
});

test("optimized code shows inlined frames, and the values that survive", async () => {
  const [target] = TARGETS;
  const path = saved(
    "inlined.c",
    `volatile int sink;
    __attribute__((noinline)) void stop(void) { sink = 1; }
    static inline void inner(int depth) { int next = depth + 1, gone = depth * sink; stop(); sink = depth; }
    __attribute__((noinline)) int outer(int count, double scale) {
      int fixed = 42;
      for (int i = 1; i < count; i++) inner(i * 10);
      return count * scale;
    }
    int main(int argc) { return outer(argc + 6, argc) == 0; }`,
  );
  const executable = link(target, await objectOf(irOf(path, target, 2, "-g"), target, 2));
  const log = gdb(executable, "break outer", "run", "break stop", "continue", "continue", "bt full");
  expect(log).toContain("outer (count=7, scale=1)");
  expect(log).toMatch(/inner \(depth=20\) at \S*inlined.c:3\s+next = 21\s+gone = <optimized out>/);
  expect(log).toMatch(/outer \(count=7, scale=1\) at \S*inlined.c:6\s+i = 2\s+fixed = 42/);
});

// `ORDO_DEBUGGER_SEEDS=200` runs many more.
const SEEDS = Array.from({ length: Number(process.env.ORDO_DEBUGGER_SEEDS ?? 2) }, (_, index) => index + 1);

test.each(SEEDS)("random program %i: optimized code shows no value but the right one", async (seed) => {
  const target = TARGETS[seed % 2];
  const [path, driver] = [saved("random.c", randomProgram(randomNumbers(seed))), saved("driver.c", DRIVER)];
  run("clang-22", [...target.flags, "-w", "-g", "-c", path, "-o", scratch("reference.o")]);
  const expected = valuesAtStops(link(target, "-std=c11", scratch("reference.o"), driver));
  // A tail call would leave no frame to look at.
  const object = await objectOf(irOf(path, target, 2, "-g", "-fno-optimize-sibling-calls"), target, 2);
  const shown = valuesAtStops(link(target, "-std=c11", object, driver));
  const wrong = shown.flatMap((values, stop) =>
    [...values].filter(([name, value]) => expected[stop].get(name) !== value),
  );
  expect(wrong).toEqual([]);
  expect(shown.length).toBe(expected.length);
  expect(shown.some((values) => values.size > 0)).toBe(true);
});

test.each([
  ["bignum.c", 2, 0],
  ["hashmap.c", 2, 1],
  ["perlin.c", 0, 1],
  ["containers.cpp", 2, 0],
])("-g leaves the code of %s at -O%i as it is", async (name, level, index) => {
  const target = TARGETS[index];
  const machine = index === 0 ? { bits: 64, number: 62, hasAddends: true } : { bits: 32, number: 3, hasAddends: false };
  const loaded = async (...flags) => {
    const input = irOf(pathOf(`../../../../tools/bench/corpus/${name}`), target, level, ...flags);
    const { sections } = readObject(readFileSync(await objectOf(input, target, level)), machine);
    return sections
      .filter((section) => !section.name.startsWith(".debug_"))
      .map((section) => `${section.name} ${Buffer.from(section.bytes).toString("base64")}`);
  };
  expect(await loaded("-g")).toEqual(await loaded());
});
