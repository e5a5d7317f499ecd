import { expect, test } from "vitest";
import {
  compareFloats,
  convertFloat,
  evaluateFloat,
  evaluateFloatIntrinsic,
  floatFromInteger,
  floatFromNumber,
  floatToInteger,
  floatToNumber,
} from "../../src/arithmetic/index.ts";

const SAMPLES = [
  0,
  -0,
  1,
  -1,
  0.1,
  2.5,
  -3.5,
  1 / 3,
  1e308,
  -1e-308,
  5e-324,
  2 ** 53 + 2,
  65520,
  Infinity,
  -Infinity,
  NaN,
];
const quad = (value: number) => floatFromNumber("fp128", value);

test("fp128 arithmetic, rounded to double, is the host's", () => {
  for (const a of SAMPLES) {
    for (const b of SAMPLES) {
      const expected = { fadd: a + b, fsub: a - b, fmul: a * b, fdiv: a / b, frem: a % b };
      for (const operation of ["fadd", "fsub", "fmul", "fdiv", "frem"] as const) {
        expect(
          floatToNumber("fp128", evaluateFloat(operation, "fp128", quad(a), quad(b))),
          `${operation} ${a} ${b}`,
        ).toBe(expected[operation]);
      }
      expect(compareFloats("ult", "fp128", quad(a), quad(b))).toBe(!(a >= b));
    }
    for (const name of ["sqrt", "floor", "ceil", "trunc"] as const) {
      expect(floatToNumber("double", evaluateFloatIntrinsic(name, "double", floatFromNumber("double", a)))).toBe(
        Math[name](a),
      );
    }
    expect(convertFloat("fp128", "float", quad(a))).toBe(floatFromNumber("float", a));
  }
});

test("x86_fp80 stores its leading one", () => {
  const third = evaluateFloat("fdiv", "x86_fp80", floatFromInteger("x86_fp80", 1n), floatFromInteger("x86_fp80", 3n));
  expect(third).toBe(0x3ffd_aaaaaaaaaaaaaaabn);
  expect(floatFromNumber("x86_fp80", -Infinity)).toBe(0xffff_8000000000000000n);
});

test("conversions round once, to even", () => {
  expect(floatFromNumber("half", 65520)).toBe(0x7c00n);
  expect(floatFromNumber("half", 2 ** -25)).toBe(0n);
  expect(floatFromInteger("float", 2n ** 63n + 2n ** 39n + 1n)).toBe(0x5f000001n);
  expect(floatToInteger("double", floatFromNumber("double", -0.9), 8, false)).toBe(0n);
  expect(floatToInteger("double", floatFromNumber("double", 128), 8, true)).toBe("poison");
});

test("fma rounds once and fmuladd twice", () => {
  const [a, b, c] = [0.1, 10, -1].map((value) => floatFromNumber("double", value));
  expect(floatToNumber("double", evaluateFloatIntrinsic("fma", "double", a, b, c))).toBe(2 ** -54);
  expect(evaluateFloatIntrinsic("fmuladd", "double", a, b, c)).toBe(0n);
});
