// Compiled code that runs in this process, and so on any host.
import { readFileSync } from "node:fs";
import { Builder, Module, types } from "@ordo/core";
import { compile, instantiate, runProgram } from "@ordo/driver";
import { printModule } from "@ordo/llvm-ir";
import { interpret, randomModule } from "@ordo/testkit";
import { loadToolchain } from "@ordo/toolchain";
import { describe, expect, test } from "vitest";

const options = { plugins: (await loadToolchain()).plugins };

describe("instantiate", () => {
  test("runs the example of the docs", async () => {
    const page = readFileSync(new URL("../../../../docs/webassembly.md", import.meta.url), "utf8");
    const seen = [];
    const imports = { report: (value) => seen.push(value) };
    const { exports } = await instantiate(page.match(/`(@calls[^`]*)`/)[1], { ...options, imports });
    expect([exports.square(12n), seen]).toEqual([144n, [144n]]);
    expect(new Int32Array(exports.memory.buffer, exports.calls.value, 1)[0]).toBe(1);
  });

  test("calls a function that was just built", async () => {
    const module = new Module();
    const fn = module.addFunction("rest", types.function(types.double, [types.double, types.double]));
    const builder = new Builder(fn.addBlock());
    builder.ret(builder.binary("frem", ...fn.arguments));
    expect((await instantiate(module, options)).exports.rest(7.5, 2)).toBe(1.5);
  });

  test.each([
    ["double", "fma.f64(double %x, double %x, double -1.0)", 1 + 2 ** -30, 2 ** -29 + 2 ** -60],
    ["double", "ldexp.f64.i32(double %x, i32 -1075)", 3, 1e-323],
    ["double", "ldexp.f64.i32(double %x, i32 2000)", 2 ** -1000, 2 ** 1000],
    ["{ double, i32 }", "frexp.f64.i32(double %x)", 48, 6, "i32"],
    ["{ double, double }", "modf.f64(double %x)", -2.75, -2, "double"],
    ["i64", "llround.i64.f64(double %x)", -2.5, -3n],
    ["i32", "lrint.i32.f64(double %x)", 2.5, 2],
  ])("supplies the C function for %s %s", async (type, call, x, expected, second) => {
    const { exports } = await instantiate(
      `define ${second ?? type} @f(double %x) {
        %whole = call ${type} @llvm.${call}
        %result = ${second ? `extractvalue ${type} %whole, 1` : `freeze ${type} %whole`}
        ret ${second ?? type} %result
      }`,
      options,
    );
    expect(exports.f(x)).toBe(expected);
  });

  test("runs constructors, and gives an import no meaning from its name", async () => {
    const seen = [];
    await instantiate(
      `@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @first, ptr null }]
      declare double @sin(double)
      define internal void @first() {
        call double @sin(double 0.0)
        ret void
      }`,
      { ...options, imports: { sin: (x) => seen.push(x) } },
    );
    expect(seen).toEqual([0]);
  });

  test("names a missing import, and a module for another machine", async () => {
    const calls = "declare void @toString()\ndefine void @f() {\n call void @toString()\n ret void\n}";
    await expect(instantiate(calls, options)).rejects.toThrow("nothing defines the function 'toString'");
    await expect(instantiate('target triple = "x86_64-linux-gnu"', options)).rejects.toThrow("this is for x86_64");
  });

  test("refuses data that holds a place past a function's address", async () => {
    const text = "@past = global ptr getelementptr (i8, ptr @f, i32 1)\ndefine void @f() {\n ret void\n}";
    await expect(instantiate(text, options)).rejects.toThrow("cannot hold an offset from the function @f");
  });

  test("shows a function's name where it traps", async () => {
    const { exports } = await instantiate("define void @falls() {\n call void @llvm.trap()\n ret void\n}", options);
    expect(await (async () => exports.falls())().catch(({ stack }) => stack)).toContain("falls");
  });
});

test.each([
  ["the first version", { cpu: "mvp" }, 100],
  ["the default features", {}, 200],
  ["SIMD128", { features: "+simd128" }, 300],
])("random programs print what the interpreter does, with %s", async (_, processor, first) => {
  for (let seed = first; seed < first + Number(process.env.ORDO_SEEDS ?? 8); seed++) {
    const module = randomModule(seed, { blocks: 24, hasUnusualTypes: seed % 3 !== 0 });
    const settings = { ...options, ...processor, triple: "wasm32", level: seed % 2 === 0 ? 0 : 2, verifyEach: true };
    const pieces = [];
    await runProgram(await compile(printModule(module), settings), { write: (bytes) => pieces.push(bytes) });
    expect(Buffer.concat(pieces).toString(), `seed ${seed}`).toBe(interpret(module).output);
  }
});
