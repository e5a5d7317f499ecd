// C's formats. Text here is one character a byte. A float is rounded from its exact value, with ties to even.

/** The variable arguments of a call, in turn. */
export interface Arguments {
  int(): number;
  long(): bigint;
  double(): number;
  /** The string that the next one points to, up to `most` bytes. */
  string(most: number): string;
}

/** `magnitude` times ten to the power `places`, as a whole number. */
function scaled(magnitude: number, places: number): bigint {
  let [whole, denominator] = [magnitude, 1n];
  for (; !Number.isInteger(whole); whole *= 2) denominator *= 2n;
  const numerator = BigInt(whole) * 10n ** BigInt(Math.max(places, 0));
  denominator *= 10n ** BigInt(Math.max(-places, 0));
  const [quotient, twiceRest] = [numerator / denominator, 2n * (numerator % denominator)];
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function withPoint(digits: bigint, places: number): string {
  const text = `${digits}`.padStart(places + 1, "0");
  return `${text.slice(0, text.length - places)}.${text.slice(text.length - places)}`;
}

/** The power of ten of the first digit, once the number is rounded to `places` more. */
function exponentOf(magnitude: number, places: number): number {
  const exponent = Number(magnitude.toExponential(40).split("e")[1]);
  return `${scaled(magnitude, places - exponent)}`.length > places + 1 ? exponent + 1 : exponent;
}

function formatFloat(magnitude: number, style: string, precision: number, keepsPoint: boolean): string {
  if (!Number.isFinite(magnitude)) return Number.isNaN(magnitude) ? "nan" : "inf";
  const places = style === "g" ? Math.max(precision - 1, 0) : precision;
  const exponent = style === "f" ? 0 : exponentOf(magnitude, places);
  const isPlain = style === "f" || (style === "g" && exponent >= -4 && exponent <= places);
  const digits = withPoint(scaled(magnitude, places - exponent), isPlain ? places - exponent : places);
  const tidy = keepsPoint ? digits : digits.replace(style === "g" ? /\.?0*$/ : /\.$/, "");
  return isPlain ? tidy : `${tidy}e${exponent < 0 ? "-" : "+"}${`${Math.abs(exponent)}`.padStart(2, "0")}`;
}

const BITS: Readonly<Record<string, number>> = { hh: 8, h: 16, ll: 64, j: 64 };

/** A conversion's sign or prefix, and the rest of it. */
function convert(letter: string, flags: string, precision: number, size: string, args: Arguments): [string, string] {
  const signOf = (isNegative: boolean): string => (isNegative ? "-" : (/\+/.exec(flags) ?? / /.exec(flags))?.[0]) ?? "";
  const style = letter.toLowerCase();
  if (letter === "c") return ["", String.fromCharCode(args.int() & 255)];
  if (letter === "s") return ["", args.string(precision < 0 ? Infinity : precision)];
  if ("feg".includes(style)) {
    const value = args.double();
    return [
      signOf(value < 0 || Object.is(value, -0)),
      formatFloat(Math.abs(value), style, precision < 0 ? 6 : precision, flags.includes("#")),
    ];
  }
  const bits = BITS[size] ?? 32;
  const isSigned = letter === "d" || letter === "i";
  const value = (isSigned ? BigInt.asIntN : BigInt.asUintN)(bits, bits === 64 ? args.long() : BigInt(args.int()));
  const radix = letter === "o" ? 8 : style === "x" || letter === "p" ? 16 : 10;
  const digits = (value === 0n && precision === 0 ? "" : (value < 0n ? -value : value).toString(radix)).padStart(
    precision,
    "0",
  );
  if (isSigned) return [signOf(value < 0n), digits];
  const isMarked = flags.includes("#") || letter === "p";
  return [!isMarked ? "" : radix === 16 && value !== 0n ? "0x" : radix === 8 && digits[0] !== "0" ? "0" : "", digits];
}

/** What `printf` writes. A conversion that it does not know is an error. */
export function format(pattern: string, args: Arguments): string {
  return pattern.replace(
    /%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?([hljztL]*)(.?)/gs,
    (whole, flags, width, digits, size, letter) => {
      if (letter === "%") return "%";
      const isKnown = /^[diouxXpfFeEgG]$/.test(letter) ? size !== "L" : /^[cs]$/.test(letter) && size === "";
      if (!isKnown) throw new WebAssembly.RuntimeError(`printf cannot format ${whole} without a C library`);
      const room = width === "*" ? args.int() : Number(width);
      const precision = digits === undefined ? -1 : digits === "*" ? args.int() : Number(digits);
      const [sign, body] = convert(letter, flags, precision, size, args);
      const isLeft = room < 0 || flags.includes("-");
      const isFloat = /[feg]/i.test(letter);
      const padsWithZeros =
        !isLeft && flags.includes("0") && (isFloat ? /\d/.test(body) : precision < 0 && !/[cs]/.test(letter));
      const text = sign + (padsWithZeros ? body.padStart(room - sign.length, "0") : body);
      const cased = /[A-Z]/.test(letter) ? text.toUpperCase() : text;
      return isLeft ? cased.padEnd(Math.abs(room)) : cased.padStart(room);
    },
  );
}
