// What the selector takes as it is, in each mode. The legalizer expands everything else into these.
import { type Legality, type LegalityRow, lowerPairExchange } from "@ordo/codegen";
import { type DagKind, type Type, types } from "@ordo/core";
import { lowerVaArg } from "../abi/varargs.ts";
import { hasAtomicUpdate } from "../select/atomics.ts";
import { buildIntrinsic } from "../select/intrinsics.ts";
import { isShuffleOfAvx } from "../select/vectors/wide-shuffles.ts";
import type { Feature, Features } from "./features.ts";
import {
  lowerFloatToPair,
  lowerFromHalf,
  lowerPairAccess,
  lowerPairToFloat,
  lowerRotation,
  lowerToHalf,
} from "./lowering.ts";
import type { WordBits } from "./registers.ts";

const { i1, i8, i16, i32, i64, float, double, x86_fp80 } = types;
const SSE_FLOATS = [float, double];
const FLOATS = [...SSE_FLOATS, x86_fp80];
const INTEGER_LANES = [i8, i16, i32, i64];
const LANES = [...INTEGER_LANES, ...SSE_FLOATS];

/** The vectors of one size that have these lanes. */
const vectors = (bits: number, lanes: readonly Type[]): Type[] =>
  lanes.map((lane) => types.vector(lane, bits / lane.bits));

function legal(kinds: string, at: readonly Type[], from?: readonly Type[]): LegalityRow {
  return { kinds: kinds.split(" ") as DagKind[], types: at, ...(from && { from }) };
}

function scalarRows(integers: readonly Type[], wide: readonly Type[]): LegalityRow[] {
  return [
    legal("add sub mul and or xor shl lshr ashr umin umax smin smax abs", integers),
    legal("addcarry subborrow sborrow saddoverflow ssuboverflow", integers),
    legal("icmp select", [i1, ...integers]),
    legal("zext sext", integers, [i1, ...integers]),
    legal("udiv sdiv urem srem udivrem sdivrem umulhi smulhi umullohi smullohi mulcarry", wide),
    legal("umuloverflow smuloverflow fshl fshr ctlz cttz", wide),
    legal("bswap", [i16, ...wide]),
    { ...legal("fshl fshr", [i8, i16]), lower: lowerRotation },

    legal("fadd fsub fmul fdiv fneg fabs sqrt fcmp select", FLOATS),
    legal("copysign minnum maxnum", SSE_FLOATS),
    legal("fpext fptrunc", FLOATS, FLOATS),
    legal("sitofp", FLOATS, wide),
    legal("uitofp", SSE_FLOATS, [i32]),
    legal("fptosi", wide, FLOATS),
    legal("fptoui", wide, SSE_FLOATS),
    legal("bitcast", [i32], [float]),
    legal("bitcast", [float], [i32]),
  ];
}

const ONLY_64: readonly LegalityRow[] = [
  legal("uitofp", [x86_fp80], [i64]),
  legal("bitcast", [i64], [double]),
  legal("bitcast", [double], [i64]),
  { ...legal("vaarg", [i64]), lower: lowerVaArg },
];

const PAIR_CONVERSIONS: readonly LegalityRow[] = [
  { ...legal("sitofp uitofp", FLOATS, [i64]), lower: lowerPairToFloat },
  { ...legal("fptosi", [i64], FLOATS), lower: lowerFloatToPair },
];

const PAIR_ACCESSES: readonly LegalityRow[] = [
  { ...legal("load store", [i64]), lower: lowerPairAccess },
  { ...legal("cmpxchg", [i64]), lower: lowerPairExchange },
];

/** What goes lane by lane on floats at one size. */
function floatVectorRows(bits: number): LegalityRow[] {
  return [
    legal("fadd fsub fmul fdiv fneg fabs copysign sqrt minnum maxnum fcmpmask splat", vectors(bits, SSE_FLOATS)),
    legal("and or xor", vectors(bits, INTEGER_LANES)),
    legal("select", vectors(bits, LANES)),
    legal("blend maskbits", vectors(bits, [i32, i64, ...SSE_FLOATS])),
    legal("sitofp", vectors(bits, [float]), vectors(bits, [i32])),
    legal("fptosi", vectors(bits, [i32]), vectors(bits, [float])),
  ];
}

/** What needs the instructions on integers at one size. */
function integerVectorRows(bits: number, integers: readonly Type[]): LegalityRow[] {
  return [
    legal("add sub mul shl lshr ashr umin umax smin smax abs icmpmask", vectors(bits, INTEGER_LANES)),
    legal("uadd.sat sadd.sat usub.sat ssub.sat blend maskbits", vectors(bits, [i8, i16])),
    legal("umulhi smulhi", vectors(bits, [i16, i32])),
    legal("shufflevector", vectors(bits, LANES)),
    legal("splat", vectors(bits, integers)),
    legal("truncpair", vectors(bits, [i8, i16, i32])),
    legal("uitofp", vectors(bits, [float]), vectors(bits, [i32])),
    legal("fptoui", vectors(bits, [i32]), vectors(bits, [float])),
  ];
}

/** `integers` are the lanes that a general register holds, which on i386 those of 64 bits are not. */
function sse2Rows(integers: readonly Type[]): LegalityRow[] {
  return [
    ...floatVectorRows(128),
    ...integerVectorRows(128, integers),
    legal("buildvector extractelement insertelement", vectors(128, [...integers, ...SSE_FLOATS])),
    legal("zexthalf sexthalf", vectors(128, [i16, i32, i64])),
    legal("fpexthalf sitofphalf", vectors(128, [double])),
    legal("fptruncpair", vectors(128, [float])),
    legal("fptosipair", vectors(128, [i32])),
  ];
}

/** What each later feature adds. Of two rows for one operation the first decides, so the newest come first. */
function laterRows(features: Features, integers: readonly Type[]): LegalityRow[] {
  const floats = [...SSE_FLOATS, ...vectors(128, SSE_FLOATS), ...(features.has("avx") ? vectors(256, SSE_FLOATS) : [])];
  const given = (feature: Feature, rows: () => LegalityRow[]): LegalityRow[] => (features.has(feature) ? rows() : []);
  const fromHalves = (lanes: number): LegalityRow => ({
    ...legal("fpext", [types.vector(float, lanes)], [types.vector(types.half, lanes)]),
    lower: lowerFromHalf,
  });
  return [
    ...given("avx2", () => [
      ...integerVectorRows(256, integers),
      ...[i8, i16, i32].map((lane) =>
        legal("zext sext", vectors(256, [types.int(2 * lane.bits)]), vectors(128, [lane])),
      ),
    ]),
    ...given("avx", () => [
      ...floatVectorRows(256),
      {
        ...legal("shufflevector", vectors(256, SSE_FLOATS)),
        lower: (node) => (isShuffleOfAvx(node.mask) ? node : undefined),
      },
      legal("fpext", vectors(256, [double]), vectors(128, [float])),
      legal("sitofp", vectors(256, [double]), vectors(128, [i32])),
      legal("fptrunc", vectors(128, [float]), vectors(256, [double])),
      legal("fptosi", vectors(128, [i32]), vectors(256, [double])),
    ]),
    ...given("f16c", () => [
      { ...legal("fpext", [float], [types.half]), lower: lowerFromHalf },
      { ...legal("fptrunc", [types.half], [float]), lower: lowerToHalf },
      ...[4, 8].map(fromHalves),
    ]),
    ...given("fma", () => [legal("fma", floats)]),
    ...given("ssse3", () =>
      (features.has("avx2") ? [128, 256] : [128]).map((bits) => legal("bswap ctpop", vectors(bits, INTEGER_LANES))),
    ),
    ...given("sse4.1", () => [legal("integral", floats)]),
    ...given("popcnt", () => [legal("ctpop", integers.slice(2))]),
    ...given("cx16", () =>
      integers.includes(i64) ? [{ ...legal("cmpxchg", [types.i128]), lower: lowerPairExchange }] : [],
    ),
  ];
}

/** The legality of one mode. */
export function legalityFor(wordBits: WordBits, features: Features): Legality {
  const wide = wordBits === 64 ? [i32, i64] : [i32];
  const integers: Type[] = [i8, i16, ...wide];
  // Even the x87's values wait in SSE registers.
  const isMissing = (type: Type): boolean =>
    type.kind !== "int" && (!features.has("sse2") || (type === x86_fp80 && !features.has("x87")));
  const without = (list: readonly Type[]): Type[] => list.filter((type) => !isMissing(type));
  const rows = [
    ...scalarRows(integers, wide),
    ...(wordBits === 64 ? ONLY_64 : []),
    ...(wordBits === 32 && features.has("x87") ? PAIR_CONVERSIONS : []),
    ...(wordBits === 32 && features.lendsVectors ? PAIR_ACCESSES : []),
    ...sse2Rows(integers),
    ...laterRows(features, integers),
  ];
  return {
    types: without([
      ...integers,
      ...FLOATS,
      ...vectors(128, LANES),
      ...(features.has("avx") ? vectors(256, LANES) : []),
    ]),
    operations: rows.map((row) => ({
      ...row,
      types: without(row.types),
      ...(row.from && { from: without(row.from) }),
    })),
    labelStubs: { assign: (operand, value) => `movl $$${value}, ${operand}`, jump: (label) => `jmp ${label}` },
    allowsMisalignedAccess: true,
    widestAtomic: features.lendsVectors ? 64 : wordBits,
    widestExchange: wordBits === 64 && features.has("cx16") ? 128 : 0,
    hasMaskedAccess: (type) => features.has("avx") && type.scalar.bits >= 32,
    hasAtomicUpdate: (operation, type, isResultUsed) =>
      integers.includes(type) && hasAtomicUpdate(operation, isResultUsed),
    branchesToChoose: (type, compared) => type.kind === "float" && (type !== compared || type.bits > 64),
    buildIntrinsic,
  };
}
