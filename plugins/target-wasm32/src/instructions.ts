// WebAssembly's instructions, by their names in its text format, and the values that they work on.
import type { AssemblySymbol } from "@ordo/assembler";
import type { Type } from "@ordo/core";

export const VALUE_TYPES = ["i32", "i64", "f32", "f64", "v128"] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

/** What holds a legal type. An `i1` is an `i32` that is 0 or 1. */
export function valueTypeOf({ kind, bits }: Type): ValueType {
  return kind === "vector" ? "v128" : kind === "float" ? (bits === 32 ? "f32" : "f64") : bits === 64 ? "i64" : "i32";
}

/** How the names of a legal type's instructions start: `i32`, `f32x4`. */
export function prefixOf(type: Type): string {
  return type.kind === "vector" ? `${type.element.kind[0]}${type.element.bits}x${type.length}` : valueTypeOf(type);
}

export interface Signature {
  readonly parameters: readonly ValueType[];
  readonly results: readonly ValueType[];
}

/** As assembly text has it. Equal signatures are spelled alike. */
export function spellSignature({ parameters, results }: Signature): string {
  return `(${parameters.join(", ")}) -> (${results.join(", ")})`;
}

/** What follows an opcode. */
export type Operands =
  | "none"
  | "block"
  | "index"
  | "table"
  | "function"
  | "signature"
  | "global"
  | "integer"
  | "bytes"
  | "memory"
  | "lane"
  | "memories";

export interface Opcode {
  readonly name: string;
  /** 0 if the opcode is one byte. */
  readonly prefix: number;
  readonly number: number;
  readonly operands: Operands;
}

/** One instruction. Its opcode says which fields mean something. */
export class Instruction {
  opcode: Opcode;
  /** A local, a depth, a lane, an offset, a constant, or the type of a `select`. With `symbol`, it is added to that address. */
  immediate: number | bigint;
  symbol: AssemblySymbol | undefined;
  /** The bytes of a float or vector, the depths of a `br_table`, or a signature; the logarithm of an alignment. */
  detail: readonly number[] | Signature | number = 0;
  /** Whether the operand stack is known to be empty before it. */
  startsStatement = false;

  constructor(opcode: Opcode, immediate: number | bigint = 0, symbol?: AssemblySymbol) {
    this.opcode = opcode;
    this.immediate = immediate;
    this.symbol = symbol;
  }
}

const COMPARISONS = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u";
const FLOAT_COMPARISONS = "eq ne lt gt le ge";
const INTEGER_ARITHMETIC = "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl rotr";
const FLOAT_ARITHMETIC = "abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign";
const LANE_FLOAT_ARITHMETIC = "abs neg - sqrt add sub mul div min max pmin pmax";
const SATURATING = "shl shr_s shr_u add add_sat_s add_sat_u sub sub_sat_s sub_sat_u";
const extensions = (from: string): string =>
  `extend_low_${from}_s extend_high_${from}_s extend_low_${from}_u extend_high_${from}_u`;

/**
 * Runs of consecutive opcodes. A word that ends in a dot starts the names that follow it, and `-` skips a number.
 */
// biome-ignore format: one run a line
const RUNS: readonly (readonly [prefix: number, first: number, operands: Operands, names: string])[] = [
  [0, 0x00, "none", "unreachable"], [0, 0x02, "block", "block loop if"], [0, 0x05, "none", "else"], [0, 0x0b, "none", "end"],
  [0, 0x0c, "index", "br br_if"], [0, 0x0e, "table", "br_table"], [0, 0x0f, "none", "return"],
  [0, 0x10, "function", "call - return_call"], [0, 0x11, "signature", "call_indirect - return_call_indirect"],
  [0, 0x1a, "none", "drop select"], [0, 0x20, "index", "local. get set tee"], [0, 0x23, "global", "global. get set"],
  [0, 0x28, "memory", "i32. load i64. load f32. load f64. load i32. load8_s load8_u load16_s load16_u"],
  [0, 0x30, "memory", "i64. load8_s load8_u load16_s load16_u load32_s load32_u"],
  [0, 0x36, "memory", "i32. store i64. store f32. store f64. store i32. store8 store16 i64. store8 store16 store32"],
  [0, 0x3f, "index", "memory. size grow"], [0, 0x41, "integer", "i32. const i64. const"], [0, 0x43, "bytes", "f32. const f64. const"],
  [0, 0x45, "none", `i32. eqz ${COMPARISONS} i64. eqz ${COMPARISONS} f32. ${FLOAT_COMPARISONS} f64. ${FLOAT_COMPARISONS}`],
  [0, 0x67, "none", `i32. ${INTEGER_ARITHMETIC} i64. ${INTEGER_ARITHMETIC} f32. ${FLOAT_ARITHMETIC} f64. ${FLOAT_ARITHMETIC}`],
  [0, 0xa7, "none", "i32. wrap_i64 trunc_f32_s trunc_f32_u trunc_f64_s trunc_f64_u"],
  [0, 0xac, "none", "i64. extend_i32_s extend_i32_u trunc_f32_s trunc_f32_u trunc_f64_s trunc_f64_u"],
  [0, 0xb2, "none", "f32. convert_i32_s convert_i32_u convert_i64_s convert_i64_u demote_f64"],
  [0, 0xb7, "none", "f64. convert_i32_s convert_i32_u convert_i64_s convert_i64_u promote_f32"],
  [0, 0xbc, "none", "i32. reinterpret_f32 i64. reinterpret_f64 f32. reinterpret_i32 f64. reinterpret_i64"],
  [0, 0xc0, "none", "i32. extend8_s extend16_s i64. extend8_s extend16_s extend32_s"],
  [0xfc, 0, "none", "i32. trunc_sat_f32_s trunc_sat_f32_u trunc_sat_f64_s trunc_sat_f64_u"],
  [0xfc, 4, "none", "i64. trunc_sat_f32_s trunc_sat_f32_u trunc_sat_f64_s trunc_sat_f64_u"],
  [0xfc, 10, "memories", "memory. copy"], [0xfc, 11, "index", "memory. fill"],

  [0xfd, 0, "memory", "v128. load - - - - - - load8_splat load16_splat load32_splat load64_splat store"],
  [0xfd, 12, "bytes", "v128. const i8x16. shuffle"],
  [0xfd, 14, "none", "i8x16. swizzle splat i16x8. splat i32x4. splat i64x2. splat f32x4. splat f64x2. splat"],
  [0xfd, 21, "lane", "i8x16. extract_lane_s extract_lane_u replace_lane i16x8. extract_lane_s extract_lane_u replace_lane"],
  [0xfd, 27, "lane", ["i32x4", "i64x2", "f32x4", "f64x2"].map((shape) => `${shape}. extract_lane replace_lane`).join(" ")],
  [0xfd, 35, "none", `i8x16. ${COMPARISONS} i16x8. ${COMPARISONS} i32x4. ${COMPARISONS}`],
  [0xfd, 65, "none", `f32x4. ${FLOAT_COMPARISONS} f64x2. ${FLOAT_COMPARISONS} v128. not and andnot or xor bitselect any_true`],
  [0xfd, 92, "memory", "v128. load32_zero load64_zero"],
  [0xfd, 94, "none", "f32x4. demote_f64x2_zero f64x2. promote_low_f32x4"],
  [0xfd, 96, "none", "i8x16. abs neg popcnt all_true bitmask narrow_i16x8_s narrow_i16x8_u f32x4. ceil floor trunc nearest"],
  [0xfd, 107, "none", `i8x16. ${SATURATING} f64x2. ceil floor i8x16. min_s min_u max_s max_u f64x2. trunc i8x16. avgr_u`],
  [0xfd, 124, "none", "i16x8. extadd_pairwise_i8x16_s extadd_pairwise_i8x16_u i32x4. extadd_pairwise_i16x8_s extadd_pairwise_i16x8_u"],
  [0xfd, 128, "none", `i16x8. abs neg q15mulr_sat_s all_true bitmask narrow_i32x4_s narrow_i32x4_u ${extensions("i8x16")}`],
  [0xfd, 139, "none", `i16x8. ${SATURATING} f64x2. nearest i16x8. mul min_s min_u max_s max_u - avgr_u`],
  [0xfd, 160, "none", `i32x4. abs neg - all_true bitmask - - ${extensions("i16x8")} shl shr_s shr_u add - - sub`],
  [0xfd, 181, "none", "i32x4. mul min_s min_u max_s max_u dot_i16x8_s"],
  [0xfd, 192, "none", `i64x2. abs neg - all_true bitmask - - ${extensions("i32x4")} shl shr_s shr_u add - - sub`],
  [0xfd, 213, "none", "i64x2. mul eq ne lt_s gt_s le_s ge_s"],
  [0xfd, 224, "none", `f32x4. ${LANE_FLOAT_ARITHMETIC} f64x2. ${LANE_FLOAT_ARITHMETIC}`],
  [0xfd, 248, "none", "i32x4. trunc_sat_f32x4_s trunc_sat_f32x4_u f32x4. convert_i32x4_s convert_i32x4_u"],
  [0xfd, 252, "none", "i32x4. trunc_sat_f64x2_s_zero trunc_sat_f64x2_u_zero f64x2. convert_low_i32x4_s convert_low_i32x4_u"],
];

function expandRuns(): Map<string, Opcode> {
  const opcodes = new Map<string, Opcode>();
  for (const [prefix, first, operands, names] of RUNS) {
    let [stem, number] = ["", first];
    for (const word of names.split(" ")) {
      if (word.endsWith(".")) stem = word;
      else if (word === "-") number++;
      else opcodes.set(stem + word, { name: stem + word, prefix, number: number++, operands });
    }
  }
  return opcodes;
}

export const OPCODES: ReadonlyMap<string, Opcode> = expandRuns();

export function op(name: string): Opcode {
  const opcode = OPCODES.get(name);
  if (opcode === undefined) throw new Error(`WebAssembly has no instruction ${name}`);
  return opcode;
}

export const GET: Opcode = op("local.get");
export const SET: Opcode = op("local.set");
export const TEE: Opcode = op("local.tee");
export const DROP: Opcode = op("drop");
export const CONST: Opcode = op("i32.const");
