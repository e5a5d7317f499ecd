import { readFileSync } from "node:fs";
import { runtimeHelpers } from "@ordo/codegen";
import { types } from "@ordo/core";
import { compile, createModule, runProgram } from "@ordo/driver";
import { describe, expect, test } from "vitest";
import { generate, irOf, run, scratch, toolchain } from "../native.ts";
import { runCommand, WASI } from "./wasi.ts";

const options = { plugins: toolchain.plugins };

const PROGRAM = `#include <complex.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <string.h>
  int absent(void) __attribute__((weak));
  int (*volatile measure)(const char *, const char *) = strcmp;
  volatile unsigned __int128 wide = (unsigned __int128)1 << 100;
  volatile long double third = 3;
  volatile double complex turn = 2 * I;
  volatile float complex small = 3 * I;
  __attribute__((constructor)) static void first(void) { if (!absent) puts("start"); }
  int main(int count, char **words) {
    char *volatile text = realloc(strcpy(malloc(4), "abc"), 1 << 20);
    printf("%d %s %d %lld %.3f", count, text, measure(text, "abd") < 0, (long long)(wide / (wide >> 5)), (double)(1 / third));
    printf(" %g %g\\n", creal(turn * turn), creal(small * small));
    exit(0);
  }`;
const PRINTED = "start\n1 abc 1 32 0.333 -4 -9\n";

test("a program runs with Ordo's few C functions", async () => {
  const executable = await compile(irOf(PROGRAM, WASI), options);
  const pieces = [];
  expect(await runProgram(executable, { write: (bytes) => pieces.push(bytes) })).toBe(0);
  expect(Buffer.concat(pieces).toString()).toBe(PRINTED);
});

test("a frame's address tells how deep the stack is, and its caller's is unknown", async () => {
  const source = `__attribute__((noinline)) char *below(void) {
      volatile char bytes[4096];
      bytes[bytes[0] & 255] = 1;
      return __builtin_frame_address(0);
    }
    int main(void) { return ((char *)__builtin_frame_address(0) - below()) / 1024 + !!__builtin_frame_address(1); }`;
  expect(await runProgram(await compile(irOf(source, WASI), options), { write() {} })).toBe(4);
});

describe("the linker", () => {
  const link = (inputs, more) => compile(inputs, { ...toolchain, triple: WASI.triple, ...more });
  const objectOf = (source) => {
    run("clang-22", [...WASI.flags, "-w", "-c", "-xc", "-", "-o", scratch("clang.o")], source);
    return { name: "clang.o", bytes: readFileSync(scratch("clang.o")) };
  };

  test("makes a WASI command with wasi-libc", async () => {
    await generate(irOf(PROGRAM, WASI), WASI, { libraries: ["c"], output: scratch("own.wasm") });
    expect(runCommand(scratch("own.wasm"))).toBe(PRINTED);
  });

  test("has every helper that wasi-libc calls", async () => {
    const namesOf = (flag) =>
      run("llvm-nm-22", [flag, "/usr/lib/wasm32-wasi/libc.a"])
        .match(/ __[a-z\d]+$/gm)
        .map((name) => name.trim());
    const called = new Set(namesOf("--undefined-only"));
    for (const name of namesOf("--defined-only")) called.delete(name);
    const layout = (await createModule("", { ...toolchain, triple: WASI.triple })).dataLayout;
    const helpers = runtimeHelpers([...called], layout, types.i64);
    expect(called.size).toBeGreaterThan(20);
    expect([...called].filter((name) => helpers.getFunction(name) === undefined)).toEqual([]);
  });

  test("multiplies with a check for other compilers' code", async () => {
    const source = `__int128 __muloti4(__int128, __int128, int *);
      int main(void) {
        int fits, overflows;
        __int128 product = __muloti4(-((__int128)1 << 100), 1 << 27, &fits);
        __muloti4((__int128)1 << 100, 1 << 27, &overflows);
        return (product == (__int128)1 << 127) + 2 * !fits + 4 * overflows;
      }`;
    expect(await runProgram(await link([objectOf(source)]), { write() {} })).toBe(7);
  });

  test("takes LLVM's objects, and drops what is unused", async () => {
    const object = objectOf("int never_called(void) { return 1; } int main(void) { return 0; }");
    expect(Buffer.from(await link([object], { libraries: ["c"] })).includes("never_called")).toBe(false);
  });

  test("names the symbol or file at fault", async () => {
    const [caller, callee] = [objectOf("int f(int); int main(void) { return f(1); }"), objectOf("void f(void) {}")];
    await expect(link([caller], { libraries: ["c"] })).rejects.toThrow("undefined symbol 'f'");
    await expect(link([caller, callee])).rejects.toThrow("'f' is declared with two different types");
    await expect(link([callee, callee])).rejects.toThrow("'f' is defined twice");
    await expect(link([{ name: "cut.o", bytes: callee.bytes.subarray(0, 30) }])).rejects.toThrow("cut.o is damaged");
  });
});
