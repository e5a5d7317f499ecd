// Multiplication and division of complex numbers, with the treatment of infinities that Annex G of C asks for.
import { type Builder, constants, type FloatType, floatInfinity, type Type, types, type Value } from "@ordo/core";
import { modeOf } from "../legalize/libcalls.ts";
import { COMPUTED_FORMATS, floatOf, requireArithmetic } from "./floats.ts";
import type { Helper } from "./library.ts";

type Pair = readonly [Value, Value];

/** Arithmetic in one format. */
class Reals {
  readonly b: Builder;
  readonly zero: Value;
  readonly infinity: Value;

  constructor(b: Builder, type: Type) {
    this.b = b;
    this.zero = floatOf(type, 0n);
    this.infinity = constants.floatFromBits(type, floatInfinity((type as FloatType).format));
  }

  size = (x: Value): Value => this.b.intrinsic("fabs", [x]);
  signed = (magnitude: Value, sign: Value): Value => this.b.intrinsic("copysign", [magnitude, sign]);
  isNaN = (x: Value): Value => this.b.fcmp("uno", x, x);
  isInfinite = (x: Value): Value => this.b.fcmp("oeq", this.size(x), this.infinity);
  any = (tests: readonly Value[]): Value => tests.reduce((x, y) => this.b.binary("or", x, y));
  all = (tests: readonly Value[]): Value => tests.reduce((x, y) => this.b.binary("and", x, y));
  hasInfinity = (z: Pair): Value => this.any(z.map(this.isInfinite));
  isFinite = (z: Pair): Value => this.all(z.map((x) => this.b.fcmp("olt", this.size(x), this.infinity)));
  map = (z: Pair, change: (x: Value) => Value): Pair => [change(z[0]), change(z[1])];
  scale = (z: Pair, factor: Value): Pair => this.map(z, (x) => this.b.binary("fmul", factor, x));
  conjugate = ([re, im]: Pair): Pair => [re, this.b.fneg(im)];
  choose = (condition: Value, z: Pair, w: Pair): Pair => [
    this.b.select(condition, z[0], w[0]),
    this.b.select(condition, z[1], w[1]),
  ];

  /** The direction of an infinite number: 1 for each infinite part and 0 for each other, with their signs. */
  direction(z: Pair): Pair {
    return this.map(z, (x) => this.signed(this.b.select(this.isInfinite(x), floatOf(x.type, 1n), this.zero), x));
  }

  terms([p, q]: Pair, [r, s]: Pair): Value[] {
    return [
      [p, r],
      [q, s],
      [p, s],
      [q, r],
    ].map(([x, y]) => this.b.binary("fmul", x, y));
  }

  product(z: Pair, w: Pair): Pair {
    const [pr, qs, ps, qr] = this.terms(z, w);
    return [this.b.binary("fsub", pr, qs), this.b.binary("fadd", ps, qr)];
  }
}

function multiply(r: Reals, z: Pair, w: Pair): Pair {
  const plain = r.product(z, w);
  const [tamedZ, tamedW] = [z, w].map((each) =>
    r.choose(
      r.hasInfinity(each),
      r.direction(each),
      r.map(each, (x) => r.b.select(r.isNaN(x), r.signed(r.zero, x), x)),
    ),
  );
  const isInfinite = r.any([r.hasInfinity(z), r.hasInfinity(w), ...r.terms(z, w).map(r.isInfinite)]);
  return r.choose(r.all([...plain.map(r.isNaN), isInfinite]), r.scale(r.product(tamedZ, tamedW), r.infinity), plain);
}

/** Smith's method: dividing through by the larger part of the divisor keeps its square from overflowing. */
function divideFinite({ b, size, choose }: Reals, z: Pair, w: Pair): Pair {
  const swaps = b.fcmp("olt", size(w[0]), size(w[1]));
  const [large, small] = choose(swaps, [w[1], w[0]], w);
  const ratio = b.binary("fdiv", small, large);
  const denominator = b.binary("fadd", b.binary("fmul", small, ratio), large);
  const [re, im] = z;
  const [scaledRe, scaledIm] = z.map((x) => b.binary("fmul", x, ratio));
  const numerator = choose(
    swaps,
    [b.binary("fadd", scaledRe, im), b.binary("fsub", scaledIm, re)],
    [b.binary("fadd", scaledIm, re), b.binary("fsub", im, scaledRe)],
  );
  return [b.binary("fdiv", numerator[0], denominator), b.binary("fdiv", numerator[1], denominator)];
}

/** `float` divides in `double`, which has the range for the plain formula. */
function divideInDouble({ b }: Reals, z: Pair, w: Pair): Pair {
  const wide = new Reals(b, types.double);
  const [top, bottom] = [z, w].map((each) => wide.map(each, (x) => b.cast("fpext", x, types.double)));
  const [norm] = wide.product(bottom, wide.conjugate(bottom));
  return wide.map(wide.product(top, wide.conjugate(bottom)), (x) =>
    b.cast("fptrunc", b.binary("fdiv", x, norm), types.float),
  );
}

function divide(r: Reals, z: Pair, w: Pair): Pair {
  const plain = (z[0].type === types.float ? divideInDouble : divideFinite)(r, z, w);
  const isByZero = r.all([...w.map((x) => r.b.fcmp("oeq", x, r.zero)), r.b.not(r.all(z.map(r.isNaN)))]);
  const cases: [Value, Pair][] = [
    [r.all([r.hasInfinity(w), r.isFinite(z)]), r.scale(r.product(z, r.conjugate(r.direction(w))), r.zero)],
    [r.all([r.hasInfinity(z), r.isFinite(w)]), r.scale(r.product(r.direction(z), r.conjugate(w)), r.infinity)],
    [isByZero, r.scale(z, r.signed(r.infinity, w[0]))],
  ];
  const recovered = cases.reduce((otherwise, [condition, value]) => r.choose(condition, value, otherwise), plain);
  return r.choose(r.all(plain.map(r.isNaN)), recovered, plain);
}

/** How System V returns a complex number, as clang spells it. `void` means through a hidden address. */
function resultTypeOf(part: Type, word: Type): Type {
  if (part === types.float) return word.bits === 32 ? types.i64 : types.vector(part, 2);
  return word.bits === 32 || part === types.fp128 ? types.void : types.struct([part, part]);
}

function pack(b: Builder, [re, im]: Pair, type: Type): Value | undefined {
  if (re.type === types.float) {
    const vector = b.insertElement(b.insertElement(constants.poison(types.vector(re.type, 2)), re, 0), im, 1);
    return type.kind === "int" ? b.cast("bitcast", vector, type) : vector;
  }
  const pair = b.insertValue(b.insertValue(constants.poison(types.struct([re.type, re.type])), re, [0]), im, [1]);
  if (type !== types.void) return pair;
  const fn = b.function;
  fn.attributes = fn.attributes.withParameter(0, fn.attributes.parameter(0).with("sret", pair.type));
  b.store(pair, fn.arguments[0]);
  return undefined;
}

/** `__muldc3`, `__divdc3` and their kin, for a machine with such a word. */
export function complexHelpers(word: Type): Helper[] {
  return COMPUTED_FORMATS.flatMap((part) =>
    Object.entries({ mul: multiply, div: divide }).map(([name, compute]): Helper => {
      const result = resultTypeOf(part, word);
      return {
        name: `__${name}${modeOf(part)[0]}c3`,
        result,
        parameters: [...(result === types.void ? [types.ptr] : []), part, part, part, part],
        emit(b, args, library) {
          requireArithmetic(library, part);
          const [p, q, r, s] = args.slice(-4);
          return pack(b, compute(new Reals(b, part), [p, q], [r, s]), result);
        },
      };
    }),
  );
}
