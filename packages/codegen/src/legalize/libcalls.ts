// The names of the functions that do what a machine cannot: libgcc's helpers, and the C library's mathematics.
import type { FloatType, FloatTypeName, Type } from "@ordo/core";

const FLOAT_MODES: Readonly<Record<FloatTypeName, string>> = {
  half: "hf",
  bfloat: "bf",
  float: "sf",
  double: "df",
  x86_fp80: "xf",
  fp128: "tf",
};
const INTEGER_MODES: Readonly<Record<number, string>> = { 8: "qi", 16: "hi", 32: "si", 64: "di", 128: "ti" };
const INTEGER_OPERATIONS: Readonly<Record<string, string>> = {
  mul: "mul",
  udiv: "udiv",
  sdiv: "div",
  urem: "umod",
  srem: "mod",
};
const MATH_SUFFIXES: Partial<Record<FloatTypeName, string>> = { float: "f", x86_fp80: "l", fp128: "f128" };

/** GCC's two letters for a type, as its helpers' names have them. */
export const modeOf = (type: Type): string =>
  type.kind === "float" ? FLOAT_MODES[type.format] : INTEGER_MODES[type.bits];

/** `__udivdi3` for `udiv` of `i64`. */
export const integerHelperName = (kind: string, type: Type): string => `__${INTEGER_OPERATIONS[kind]}${modeOf(type)}3`;

/** `floorf` for `floor` of `float`. */
export function mathFunctionName(name: string, type: Type): string {
  return name === "powi" ? `__powi${modeOf(type)}2` : name + (MATH_SUFFIXES[(type as FloatType).format] ?? "");
}

/** `__floatundidf` for `uitofp` from `i64` to `double`. */
export function conversionHelperName(kind: string, from: Type, to: Type): string {
  const modes = modeOf(from) + modeOf(to);
  if (kind === "fpext" || kind === "fptrunc") return `__${kind === "fpext" ? "extend" : "trunc"}${modes}2`;
  return `__${{ sitofp: "float", uitofp: "floatun", fptosi: "fix", fptoui: "fixuns" }[kind]}${modes}`;
}
