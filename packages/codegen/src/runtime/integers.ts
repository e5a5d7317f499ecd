// Helpers for integers of two words. Division is long division in digits of half a word (Knuth's algorithm D), since
// a division of one word by another is all that every machine has.
import { type Builder, constants, type Type, types, type Value } from "@ordo/core";
import { integerHelperName, modeOf } from "../legalize/libcalls.ts";
import { emitSignedDivision } from "../prepare/wide-division.ts";
import { choose, type Helper, type Library } from "./library.ts";

const leadingZeros = (b: Builder, value: Value): Value => b.intrinsic("ctlz", [value, constants.true]);

/** Divides the two words `high` and `low` by a word whose top bit is set and which is above `high`. */
function divideNormalized(b: Builder, high: Value, low: Value, divisor: Value): Value {
  const half = divisor.type.bits / 2;
  const lowHalf = (word: Value): Value => b.binary("and", word, 2 ** half - 1);
  const leading = b.binary("lshr", divisor, half);
  let remainder = high;
  const digits = [b.binary("lshr", low, half), lowHalf(low)].map((next) => {
    // The estimate is at most two too large, and each time that shows as a negative remainder.
    let digit: Value = b.binary("udiv", remainder, leading);
    const excess = b.mul(digit, lowHalf(divisor));
    const partial = b.binary("or", b.binary("shl", b.binary("urem", remainder, leading), half), next);
    let isNegative: Value = b.icmp("ult", partial, excess);
    remainder = b.sub(partial, excess);
    for (let i = 0; i < 2; i++) {
      digit = b.sub(digit, b.cast("zext", isNegative, digit.type));
      remainder = b.select(isNegative, b.add(remainder, divisor), remainder);
      isNegative = b.binary("and", isNegative, b.icmp("uge", remainder, divisor));
    }
    return digit;
  });
  return b.binary("or", b.binary("shl", digits[0], half), digits[1]);
}

function divideDoubleWords(b: Builder, dividend: Value, divisor: Value): Value {
  const { type } = dividend;
  const word = types.int(type.bits / 2);
  const lowOf = (value: Value): Value => b.cast("trunc", value, word);
  const highOf = (value: Value): Value => lowOf(b.binary("lshr", value, word.bits));
  const widen = (value: Value): Value => b.cast("zext", value, type);
  const byOneWord = (): Value => {
    const [high, low, by] = [highOf(dividend), lowOf(dividend), lowOf(divisor)];
    const inTwoSteps = (): Value => {
      const shift = leadingZeros(b, by);
      const top = b.intrinsic("fshl", [b.binary("urem", high, by), low, shift]);
      const lower = divideNormalized(b, top, b.binary("shl", low, shift), b.binary("shl", by, shift));
      return b.binary("or", b.binary("shl", widen(b.binary("udiv", high, by)), word.bits), widen(lower));
    };
    return choose(b, b.icmp("eq", high, 0), () => widen(b.binary("udiv", low, by)), inTwoSteps);
  };
  const byTwoWords = (): Value => {
    // Dividing by the divisor's leading word gives the quotient or one more.
    const shift = leadingZeros(b, highOf(divisor));
    const halved = b.binary("lshr", dividend, 1);
    const leading = b.intrinsic("fshl", [highOf(divisor), lowOf(divisor), shift]);
    const estimate = b.binary(
      "lshr",
      divideNormalized(b, highOf(halved), lowOf(halved), leading),
      b.sub(word.bits - 1, shift),
    );
    const least = widen(b.intrinsic("usub.sat", [estimate, constants.int(word, 1)]));
    return b.add(least, widen(b.icmp("uge", b.sub(dividend, b.mul(least, divisor)), divisor)));
  };
  return choose(b, b.icmp("eq", highOf(divisor), 0), byOneWord, byTwoWords);
}

function divide(b: Builder, library: Library, isSigned: boolean, dividend: Value, divisor: Value): [Value, Value] {
  const unsigned = (x: Value, y: Value): [Value, Value] => {
    const quotient = b.call(library.require(integerHelperName("udiv", x.type)), [x, y]);
    return [quotient, b.sub(x, b.mul(quotient, y))];
  };
  return isSigned ? emitSignedDivision(b, dividend, divisor, unsigned) : unsigned(dividend, divisor);
}

function divisionHelpers(type: Type): Helper[] {
  const binary = (kind: string, emit: Helper["emit"]): Helper => ({
    name: integerHelperName(kind, type),
    result: type,
    parameters: [type, type],
    emit,
  });
  const withRemainder = (name: string): Helper => ({
    name: `__${name}${modeOf(type)}4`,
    result: type,
    parameters: [type, type, types.ptr],
    emit(b, [x, y, address], library) {
      const [quotient, remainder] = divide(b, library, name === "divmod", x, y);
      b.store(remainder, b.select(b.icmp("eq", address, constants.null), b.alloca(type), address));
      return quotient;
    },
  });
  return [
    binary("udiv", (b, [x, y]) => divideDoubleWords(b, x, y)),
    binary("urem", (b, [x, y], library) => divide(b, library, false, x, y)[1]),
    binary("sdiv", (b, [x, y], library) => divide(b, library, true, x, y)[0]),
    binary("srem", (b, [x, y], library) => divide(b, library, true, x, y)[1]),
    binary("mul", (b, [x, y]) => b.mul(x, y)),
    withRemainder("udivmod"),
    withRemainder("divmod"),
  ];
}

/** A signed product that also says whether it overflowed. */
const checkedProduct = (type: Type): Helper => ({
  name: `__mulo${modeOf(type)}4`,
  result: type,
  parameters: [type, type, types.ptr],
  emit(b, [x, y, overflow]) {
    const pair = b.intrinsic("smul.with.overflow", [x, y]);
    b.store(b.cast("zext", b.extractValue(pair, [1]), types.i32), overflow);
    return b.extractValue(pair, [0]);
  },
});

const SHIFTS = { ashl: "shl", lshr: "lshr", ashr: "ashr" } as const;
const COUNTS = { popcount: "ctpop", clz: "ctlz", ctz: "cttz" } as const;

/** The integer helpers of a machine with such a word. Only other compilers call those for shifts, counts and overflow. */
export function integerHelpers(word: Type): Helper[] {
  const double = types.int(2 * word.bits);
  const shifts = Object.entries(SHIFTS).map(
    ([name, kind]): Helper => ({
      name: `__${name}${modeOf(double)}3`,
      result: double,
      parameters: [double, types.i32],
      emit: (b, [value, amount]) => b.binary(kind, value, b.cast("zext", amount, double)),
    }),
  );
  const counts = [word, double].flatMap((type) =>
    Object.entries(COUNTS).map(
      ([name, intrinsic]): Helper => ({
        name: `__${name}${modeOf(type)}2`,
        result: types.i32,
        parameters: [type],
        emit: (b, [value]) =>
          b.resize(
            b.intrinsic(intrinsic, intrinsic === "ctpop" ? [value] : [value, constants.false]),
            types.i32,
            "zext",
          ),
      }),
    ),
  );
  return [...divisionHelpers(double), ...shifts, ...counts, ...[word, double].map(checkedProduct)];
}
