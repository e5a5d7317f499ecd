// The helpers for floats: arithmetic in formats that a machine may lack, conversions, and integer powers.
import { type Builder, constants, type FloatType, floatFromInteger, type Type, types, type Value } from "@ordo/core";
import { conversionHelperName, mathFunctionName, modeOf } from "../legalize/libcalls.ts";
import type { Helper, Library } from "./library.ts";
import { emitComparison, emitConversion, emitProduct, emitQuotient, emitSum } from "./soft-float.ts";

const FORMATS = [types.half, types.bfloat, types.float, types.double, types.x86_fp80, types.fp128];
/** The formats that C computes in. */
export const COMPUTED_FORMATS: readonly FloatType[] = [types.float, types.double, types.x86_fp80, types.fp128];

/** What each comparison gives for unordered operands. */
const UNORDERED_RESULTS = { eq: 1, ne: 1, lt: 1, le: 1, gt: -1, ge: -1 };

/** No helper takes an integer this wide, so the legalizer converts it on the bits. */
const INLINE_INTEGER = types.int(160);

/** A float that is an integer. */
export const floatOf = (type: Type, value: bigint): Value =>
  constants.floatFromBits(type, floatFromInteger((type as FloatType).format, value));

/** Defines the helpers that arithmetic in `type` turns into, if that is one that machines lack. */
export function requireArithmetic(library: Library, type: Type): void {
  if (type !== types.fp128) return;
  for (const name of ["add", "sub", "mul", "div"]) library.require(`__${name}tf3`);
  for (const name of ["unord", ...Object.keys(UNORDERED_RESULTS)]) library.require(`__${name}tf2`);
}

function arithmeticHelpers(type: Type, word: Type): Helper[] {
  const helper = (name: string, result: Type, emit: (b: Builder, x: Value, y: Value) => Value): Helper => ({
    name: `__${name}${modeOf(type)}${result === type ? 3 : 2}`,
    result,
    parameters: [type, type],
    emit: (b, [x, y]) => emit(b, x, y),
  });
  const comparisons = Object.entries(UNORDERED_RESULTS).map(([name, unordered]) =>
    helper(name, word, (b, x, y) => {
      const { order, isUnordered } = emitComparison(b, x, y, word);
      return b.select(isUnordered, unordered, order);
    }),
  );
  return [
    helper("add", type, emitSum),
    helper("sub", type, (b, x, y) => emitSum(b, x, b.fneg(y))),
    helper("mul", type, emitProduct),
    helper("div", type, emitQuotient),
    helper("unord", word, (b, x, y) => b.cast("zext", emitComparison(b, x, y, word).isUnordered, word)),
    ...comparisons,
  ];
}

function integerConversions(float: Type, integer: Type): Helper[] {
  const toFloat = (["sitofp", "uitofp"] as const).map(
    (kind): Helper => ({
      name: conversionHelperName(kind, integer, float),
      result: float,
      parameters: [integer],
      emit: (b, [value]) => b.cast(kind, b.cast(kind === "sitofp" ? "sext" : "zext", value, INLINE_INTEGER), float),
    }),
  );
  const toInteger = (["fptosi", "fptoui"] as const).map(
    (kind): Helper => ({
      name: conversionHelperName(kind, float, integer),
      result: integer,
      parameters: [float],
      emit: (b, [value]) => b.cast("trunc", b.cast(kind, value, INLINE_INTEGER), integer),
    }),
  );
  return [...toFloat, ...toInteger];
}

/** Squares and multiplies. */
function emitPower(b: Builder, [base, exponent]: readonly Value[], library: Library): Value {
  const { type } = base;
  requireArithmetic(library, type);
  const one = floatOf(type, 1n);
  const count = b.intrinsic("abs", [exponent, constants.false]);
  const [entry, loop, done] = [b.block, b.function.addBlock("loop"), b.function.addBlock("done")];
  b.br(loop);
  b.moveTo(loop);
  const [left, square, product] = [count, base, one].map((start) => b.phi(start.type, [[start, entry]]));
  const result = b.select(b.cast("trunc", left, types.i1), b.binary("fmul", product, square), product);
  const rest = b.binary("lshr", left, 1);
  left.addIncoming(rest, loop);
  square.addIncoming(b.binary("fmul", square, square), loop);
  product.addIncoming(result, loop);
  b.condBr(b.icmp("eq", rest, 0), done, loop);
  b.moveTo(done);
  return b.select(b.icmp("slt", exponent, 0), b.binary("fdiv", one, result), result);
}

/** The floating-point helpers of a machine with such a word. */
export function floatHelpers(word: Type, widest: Type): Helper[] {
  const integers = [types.i32, types.i64, types.i128].filter(({ bits }) => bits <= 2 * widest.bits);
  const formatConversions = FORMATS.flatMap((from) =>
    FORMATS.filter((to) => to.bits !== from.bits).map(
      (to): Helper => ({
        name: conversionHelperName(to.bits > from.bits ? "fpext" : "fptrunc", from, to),
        result: to,
        parameters: [from],
        emit: (b, [value]) => emitConversion(b, value, to),
      }),
    ),
  );
  const byFormat = COMPUTED_FORMATS.flatMap((type) => [
    ...arithmeticHelpers(type, word),
    ...integers.flatMap((integer) => integerConversions(type, integer)),
    { name: mathFunctionName("powi", type), result: type, parameters: [type, types.i32], emit: emitPower },
  ]);
  return [...formatConversions, ...byFormat];
}
