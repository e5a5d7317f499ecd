import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { assemble, gccObject, MODES, ownLink, run, scratch } from "./binutils.ts";

describe.each(MODES)("in %i-bit mode", (bits) => {
  const main = assemble(bits, ".globl main; main: call helper@PLT; xorl %eax, %eax; ret");
  const helper = assemble(bits, ".globl helper; helper: ret");

  test.each(["-fno-pic", "-fPIE", "-fPIC"])("a C program built with %s runs", (model) => {
    const executable = ownLink(bits, [gccObject(bits, "libc.c", model, "-g")], ["m", "pthread"]);
    expect(run(executable)).toBe("hello 1 7 100 A=b 2 1 1 0.841 bye");
    expect(run("readelf", "-a", executable)).toContain("GNU_RELRO");
  });

  test("a C++ program keeps one of each comdat, and catches what it throws", () => {
    const objects = [gccObject(bits, "streams.cpp", "-DFIRST", "-O0"), gccObject(bits, "streams.cpp", "-O0")];
    expect(run(ownLink(bits, objects, ["stdc++"]))).toBe("1 twice");
  });

  test("only the members of an archive that are needed are linked", () => {
    const archive = scratch("lib.a");
    run(
      "ar",
      "rcs",
      archive,
      scratch("unused.o", assemble(bits, ".globl u; u: call nowhere")),
      scratch("helper.o", helper),
    );
    expect(run(ownLink(bits, [readFileSync(archive), main]))).toBe("");
  });

  test("errors name the symbol, library or file", () => {
    expect(() => ownLink(bits, [main])).toThrow("undefined symbol 'helper'");
    expect(() => ownLink(bits, [helper])).toThrow("undefined symbol 'main'");
    expect(() => ownLink(bits, [main, helper, helper])).toThrow("'helper' is defined twice");
    expect(() => ownLink(bits, [main, helper], ["no-such"])).toThrow("-lno-such");
    expect(() => ownLink(bits, [main.subarray(0, 100)])).toThrow("input0.o is damaged");
    expect(() => ownLink(96 - bits, [main])).toThrow("input0.o is not an object");
  });
});
