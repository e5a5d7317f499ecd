// Every predicate, on expressions whose sign is known and on some that only look so, against the interpreter.
import { FLOAT_PREDICATES } from "@ordo/core";
import { optimize } from "@ordo/driver";
import { parseModule, printFunction } from "@ordo/llvm-ir";
import { interpret } from "@ordo/testkit";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };

const plugins = [{ name: manifest.name, manifest: manifest.ordo, load: () => import("../src/index.ts") }];
const BOUNDS = ["0.0", "-0.0", "-1.0", "1.0", "0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"];
const INPUTS = [0, -0, 1, -1, 0.5, -3, Infinity, -Infinity, Number.NaN];
const MAGNITUDE = "%m = call double @llvm.fabs.f64(double %x)\n";

const NEVER_NEGATIVE = [
  "%v = call double @llvm.fabs.f64(double %x)",
  "%n = fneg double %x\n%v = call double @llvm.fabs.f64(double %n)",
  "%v = fmul double %x, %x",
  "%v = call double @llvm.sqrt.f64(double %x)",
  `${MAGNITUDE}%v = call double @llvm.fmuladd.f64(double %x, double %x, double %m)`,
  `${MAGNITUDE}%v = fadd double %m, 0.5`,
  `${MAGNITUDE}%c = fcmp ogt double %x, 0.7\n%v = select i1 %c, double 2.0, double %m`,
  "%b = bitcast double %x to i64\n%v = uitofp i64 %b to double",
];
const MAY_BE_NEGATIVE = [
  "%v = fneg double %x",
  `${MAGNITUDE}%v = fmul double %m, %x`,
  `${MAGNITUDE}%v = fadd double %m, -2.0`,
  "%r = call double @llvm.sqrt.f64(double %x)\n%v = fdiv double 1.0, %r",
  "%v = call double @llvm.fmuladd.f64(double %x, double %x, double %x)",
];

test.each([...NEVER_NEGATIVE, ...MAY_BE_NEGATIVE])("compares of %j", async (expression) => {
  const compares = BOUNDS.flatMap((bound) =>
    FLOAT_PREDICATES.map((predicate) => `fcmp ${predicate} double %v, ${bound}`),
  );
  const type = `i${compares.length}`;
  const bits = compares.map(
    (compare, i) =>
      `%c${i} = ${compare}\n%s${i} = select i1 %c${i}, ${type} ${1n << BigInt(i)}, ${type} 0\n%r${i} = or ${type} %s${i}, ${i ? `%r${i - 1}` : 0}`,
  );
  const text = `
    define ${type} @all(double %x) {\n${expression}\n${bits.join("\n")}\nret ${type} %r${compares.length - 1}\n}
    define i1 @below(double %x) {\n${expression}\n%below = fcmp olt double %v, 0.0\nret i1 %below\n}
    declare double @llvm.fabs.f64(double)
    declare double @llvm.sqrt.f64(double)
    declare double @llvm.fmuladd.f64(double, double, double)`;
  const [before, after] = [
    parseModule(text),
    await optimize(text, { plugins, passes: "instcombine", verifyEach: true }),
  ];
  for (const input of INPUTS) {
    const call = { entry: "all", args: [input] };
    expect(interpret(after, call).result, `at ${input}`).toBe(interpret(before, call).result);
  }
  expect(printFunction(after.getFunction("below")).includes("ret i1 false")).toBe(NEVER_NEGATIVE.includes(expression));
});
