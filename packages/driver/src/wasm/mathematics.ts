// C's mathematics, for a module without a C library: each function that an intrinsic may become, and their near kin.
// One for `float` computes in `double`, and the engine rounds its result.
import { evaluateFloatIntrinsic, floatFromNumber, floatToNumber } from "@ordo/core";

type Format = "float" | "double";
type Mathematical = (x: number, y: number, z: number) => number | bigint;

// biome-ignore format: a list
const AS_IN_JAVASCRIPT = [
  "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "expm1", "log", "log2", "log10",
  "log1p", "sqrt", "cbrt", "hypot", "floor", "ceil", "trunc",
] as const;

const round = (x: number): number => Math.sign(x) * Math.round(Math.abs(x));
const rint = (x: number): number => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const toLong = (x: number): bigint => BigInt(Number.isFinite(x) ? x : 0);

/** A fraction from a half up to one, and the power of two that makes it `x`. */
function split(x: number): [fraction: number, exponent: number] {
  if (x === 0 || !Number.isFinite(x)) return [x, 0];
  let [fraction, exponent] = [x, 0];
  for (; Math.abs(fraction) >= 1; exponent++) fraction /= 2;
  for (; Math.abs(fraction) < 0.5; exponent--) fraction *= 2;
  return [fraction, exponent];
}

/** The power is applied in halves that both exist, and only the second can round. */
function ldexp(x: number, power: number): number {
  const [fraction, exponent] = split(x);
  const total = Math.min(Math.max(exponent + power, -1100), 1100);
  const powerOfTwo = (n: number): number => (n < 0 ? 1 / powerOfTwo(-n) : Number(1n << BigInt(n)));
  return fraction * powerOfTwo(total >> 1) * powerOfTwo(total - (total >> 1));
}

function functionsFor(format: Format, memory: () => DataView): Record<string, Mathematical> {
  const bitsOf = (x: number): bigint => floatFromNumber(format, x);
  return {
    ...Object.fromEntries(AS_IN_JAVASCRIPT.map((name) => [name, Math[name]])),
    fabs: Math.abs,
    fmod: (x, y) => x % y,
    fmin: (x, y) => (Number.isNaN(x) || y < x ? y : x),
    fmax: (x, y) => (Number.isNaN(x) || y > x ? y : x),
    fma: (x, y, z) => floatToNumber(format, evaluateFloatIntrinsic("fma", format, bitsOf(x), bitsOf(y), bitsOf(z))),
    pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
    exp2: (x) => (Number.isInteger(x) ? ldexp(1, x) : 2 ** x),
    exp10: (x) => 10 ** x,
    round,
    lround: round,
    llround: (x) => toLong(round(x)),
    rint,
    lrint: rint,
    llrint: (x) => toLong(rint(x)),
    ldexp,
    frexp(x, place) {
      const [fraction, exponent] = split(x);
      memory().setInt32(place >>> 0, exponent, true);
      return fraction;
    },
    modf(x, place) {
      memory()[format === "float" ? "setFloat32" : "setFloat64"](place >>> 0, Math.trunc(x), true);
      return Math.abs(x) === Infinity ? 0 * Math.sign(x) : x % 1;
    },
  };
}

/** The functions by their names, those for `float` included. */
export function mathematics(memory: () => DataView): Record<string, Mathematical> {
  const single = Object.entries(functionsFor("float", memory)).map(([name, compute]) => [`${name}f`, compute]);
  return { ...functionsFor("double", memory), ...Object.fromEntries(single) };
}
