// Floating-point literals. `float` and `double` are both written as doubles, in decimal or as 16 hexadecimal digits;
// the other formats are written as their own bits, after a letter.
import { convertFloat, type FloatTypeName } from "@ordo/core";

const LETTERS: Readonly<Record<FloatTypeName, string>> = {
  half: "H",
  bfloat: "R",
  float: "",
  double: "",
  x86_fp80: "K",
  fp128: "L",
};
const scratch = new DataView(new ArrayBuffer(8));
const LOW_HALF = (1n << 64n) - 1n;
const DROPPED_BY_FLOAT = 29n;

/** The text puts the low half of an `fp128` first. */
const swapHalves = (bits: bigint): bigint => (bits >> 64n) | ((bits & LOW_HALF) << 64n);

// A conversion would quiet a signalling NaN, so those are moved bit by bit.
function widenFloat(bits: bigint): bigint {
  if ((bits & 0x7f800000n) !== 0x7f800000n) return convertFloat("float", "double", bits);
  return ((bits >> 31n) << 63n) | (0x7ffn << 52n) | ((bits & 0x7fffffn) << DROPPED_BY_FLOAT);
}

function narrowExactly(format: FloatTypeName, bits: bigint): bigint | undefined {
  if (format === "double") return bits;
  if (format !== "float") {
    const narrow = convertFloat("double", format, bits);
    return convertFloat(format, "double", narrow) === bits ? narrow : undefined;
  }
  const isSpecial = ((bits >> 52n) & 0x7ffn) === 0x7ffn;
  const narrow = isSpecial
    ? ((bits >> 63n) << 31n) | 0x7f800000n | ((bits >> DROPPED_BY_FLOAT) & 0x7fffffn)
    : convertFloat("double", "float", bits);
  return widenFloat(narrow) === bits ? narrow : undefined;
}

function doubleBits(text: string): bigint {
  if (text.startsWith("0x")) return BigInt(text);
  scratch.setFloat64(0, Number(text));
  return scratch.getBigUint64(0);
}

/** The bits of a literal, or `undefined` if it does not spell a value of the format exactly. */
export function parseFloatLiteral(text: string, format: FloatTypeName, width: number): bigint | undefined {
  const letter = /^0x([KLMHR])/.exec(text)?.[1];
  if (letter === undefined) return doubleBits(text) >> 64n === 0n ? narrowExactly(format, doubleBits(text)) : undefined;
  const bits = BigInt(`0x${text.slice(3)}`);
  if (letter !== LETTERS[format] || bits >> BigInt(width) !== 0n) return undefined;
  return format === "fp128" ? swapHalves(bits) : bits;
}

/** The literal for the value of the format that is nearest to a decimal one. */
export function nearestFloatLiteral(text: string, format: FloatTypeName, width: number): string {
  return printFloatLiteral(convertFloat("double", format, doubleBits(text)), format, width);
}

/** A literal that gives back exactly these bits. */
export function printFloatLiteral(bits: bigint, format: FloatTypeName, width: number): string {
  const hex = (value: bigint, digits: number): string => value.toString(16).toUpperCase().padStart(digits, "0");
  if (LETTERS[format] !== "")
    return `0x${LETTERS[format]}${hex(format === "fp128" ? swapHalves(bits) : bits, width / 4)}`;
  const wide = format === "float" ? widenFloat(bits) : bits;
  scratch.setBigUint64(0, wide);
  const value = scratch.getFloat64(0);
  const decimal = (Object.is(value, -0) ? "-" : "") + value.toExponential(6).replace(/(?<=e[-+])\d$/, "0$&");
  return Number.isFinite(value) && Number(decimal) === value ? decimal : `0x${hex(wide, 16)}`;
}
