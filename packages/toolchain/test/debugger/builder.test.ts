import { Builder, constants, DebugBuilder, types } from "@ordo/core";
import { compile, createModule } from "@ordo/driver/node";
import { printModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import { run, scratch, TARGETS, toolchain } from "../native.ts";

const { i8, i32, ptr, double } = types;

async function start({ triple } = TARGETS[0]) {
  const module = await createModule("list", { ...toolchain, triple });
  const debug = new DebugBuilder(module, "list.lang");
  const int = debug.basicType("int", i32);
  const fn = module.addFunction("main", types.function(i32, [i32]));
  return {
    module,
    debug,
    int,
    builder: new Builder(fn.addBlock("entry")),
    scope: debug.function(fn, "main", { line: 3 }, int),
  };
}

test.each(TARGETS)("$name: LLVM accepts what the debug builder makes, and gdb shows it", async (target) => {
  const { module, debug, int, builder, scope } = await start(target);
  const cellType = types.struct([i8, ptr, double]);
  const mood = debug.enumType("mood", debug.basicType("byte", i8, "unsigned"), { calm: 0, cross: 1 });
  const cell = debug.structType("cell", cellType, (self) => ({
    mood,
    next: debug.pointerType(self),
    weight: debug.basicType("real", double),
  }));
  const initializer = constants.zero(types.array(i32, 2));
  debug.global(
    module.addVariable("lang.totals", initializer.type, { initializer }),
    "totals",
    debug.arrayType(int, 2),
    { line: 1 },
  );
  scope.parameter(builder, builder.variable(i32, "count", builder.function.arguments[0]), "count", int, { line: 3 });
  const block = scope.block({ line: 20, file: "included.lang" });
  builder.location = block.at(20);
  const slot = builder.variable(cellType, "first");
  block.variable(builder, slot, "first", cell, { line: 20 });
  for (const [index, value] of [constants.int(i8, 1), slot, constants.float(double, 1.5)].entries())
    builder.store(value, builder.gep(cellType, slot, [0, index]));
  builder.store(constants.int(i32, 4), module.getGlobal("lang.totals"));
  builder.location = block.at(21);
  builder.ret(0);

  // LLVM only warns of faulty debug metadata, and drops it.
  expect(run("opt-22", ["-passes=verify", "-S"], printModule(module))).toContain("#dbg_declare");
  await compile(module, { ...toolchain, level: 0, output: scratch("list") });
  const commands = ["break included.lang:21", "run", "print first.next->mood", "print first.weight", "print totals"];
  const session = run("gdb", ["-batch", "-nx", ...commands.flatMap((command) => ["-ex", command]), scratch("list")]);
  expect(session).toContain("main (count=1) at included.lang:21");
  expect(session).toContain("$1 = cross\n$2 = 1.5\n$3 = {4, 0}\n");
});

test("a wrong use is an error at the faulty call", async () => {
  const { debug, int, builder, scope } = await start();
  const slot = builder.variable(i8, "small");
  expect(() => scope.at(undefined)).toThrow("a line must be a whole number");
  expect(() => scope.variable(builder, slot, "x", i32, { line: 1 })).toThrow("expected a type from a DebugBuilder");
  expect(() => scope.variable(builder, slot, "x", int, { line: 1 })).toThrow("x has 32 bits, which i8 cannot hold");
  expect(() => scope.variable(builder, builder.function.arguments[0], "x", int, { line: 1 })).toThrow(
    "needs an address",
  );
  expect(() => scope.block({ line: 1 }).parameter(builder, slot, "x", int, { line: 1 })).toThrow(
    "belongs to a function",
  );
  expect(() => debug.structType("s", types.struct([i32, i32]), () => ({ a: int }))).toThrow("has 2 fields");
  expect(() => debug.function(builder.function, "main", { line: 1 })).toThrow("described already");
});
