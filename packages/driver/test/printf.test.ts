import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { format } from "../src/wasm/printf.ts";

function argumentsOf(...values) {
  const next = () => values.shift();
  return { int: next, long: next, double: next, string: (most) => next().slice(0, most) };
}

test("floats are formatted as the system's printf formats them", () => {
  const patterns = [
    "%f",
    "%.0f",
    "%#.0f",
    "%+.2f",
    "%012.3f",
    "%e",
    "%.0E",
    "%-14.3e|",
    "%g",
    "%.3g",
    "%#g",
    "%.17g",
    "% G",
  ];
  const values = [0, 0.5, 2.5, 0.125, -1.5, 999999.5, 9.99951171875, 2 ** -14, 2 ** -20, 1e22, 123456789, 100000];
  for (const value of values) {
    const pattern = patterns.join(" ");
    const repeated = patterns.map(() => value);
    const { stdout } = spawnSync("printf", [pattern, ...repeated.map((each) => each.toPrecision(40))], {
      encoding: "utf8",
    });
    // glibc drops the zeros of `%#g` where rounding carries into a new digit, against the standard.
    expect(format(pattern, argumentsOf(...repeated))).toBe(stdout.replace("1.e+06", "1.00000e+06"));
  }
});

test("integers, characters and strings take flags, widths and precisions", () => {
  const values = [-7, 7, -1, 255, 8, 0, -(2n ** 63n), 300, -6, 42, 65, "string", "left", Number.NaN];
  expect(format("%05d %+.3i %u %#X %#o [%.0d] %lld %hhu %*d| %c %.3s %-5s| %05f 100%%", argumentsOf(...values))).toBe(
    "-0007 +007 4294967295 0XFF 010 [] -9223372036854775808 44 42    | A str left |   nan 100%",
  );
});

test("a conversion that it lacks is named", () => {
  expect(() => format("%Lf", argumentsOf(1))).toThrow("cannot format %Lf");
});
