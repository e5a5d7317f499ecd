// What the selector takes as it is, in each mode. The legalizer expands everything else into these.
import type { Legality, LegalityRow } from "@ordo/codegen";
import { type DagKind, type Type, types } from "@ordo/core";
import { conventionOf } from "../abi/conventions.ts";
import { placeResults } from "../abi/places.ts";
import { canTailCall } from "../abi/tail-calls.ts";
import { lowerVaArg, vaListSize } from "../abi/varargs.ts";
import { hasAtomicUpdate } from "../select/atomics.ts";
import { buildIntrinsic } from "../select/intrinsics.ts";
import type { Features } from "./features.ts";
import { lowerFloatToPair, lowerPairAccess, lowerPairToFloat, lowerRotation } from "./lowering.ts";
import type { WordBits } from "./registers.ts";

const { i1, i8, i16, i32, i64, float, double, x86_fp80 } = types;
const [v16i8, v8i16, v4i32, v2i64, v4f32, v2f64] = [i8, i16, i32, i64, float, double].map((element) =>
  types.vector(element, 128 / element.bits),
);

const SSE_FLOATS = [float, double];
const FLOATS = [...SSE_FLOATS, x86_fp80];
const INTEGER_VECTORS = [v16i8, v8i16, v4i32, v2i64];
const FLOAT_VECTORS = [v4f32, v2f64];
const VECTORS = [...INTEGER_VECTORS, ...FLOAT_VECTORS];

function legal(kinds: string, at: readonly Type[], from?: readonly Type[]): LegalityRow {
  return { kinds: kinds.split(" ") as DagKind[], types: at, ...(from && { from }) };
}

function scalarRows(integers: readonly Type[], wide: readonly Type[]): LegalityRow[] {
  return [
    legal("add sub mul and or xor shl lshr ashr umin umax smin smax abs", integers),
    legal("addcarry subborrow sborrow saddoverflow ssuboverflow", integers),
    legal("icmp select", [i1, ...integers]),
    legal("zext sext", integers, [i1, ...integers]),
    legal("udiv sdiv urem srem udivrem sdivrem umulhi smulhi umullohi smullohi", wide),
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

const PAIR_ACCESSES: readonly LegalityRow[] = [{ ...legal("load store cmpxchg", [i64]), lower: lowerPairAccess }];

function vectorRows(wordBits: WordBits): LegalityRow[] {
  // On i386 no general register holds a lane of 64 bits.
  const withLegalLanes = VECTORS.filter((type) => wordBits === 64 || type !== v2i64);
  return [
    legal("add sub mul and or xor shl lshr ashr umin umax smin smax abs icmpmask", INTEGER_VECTORS),
    legal("uadd.sat sadd.sat usub.sat ssub.sat", [v16i8, v8i16]),
    legal("umulhi smulhi", [v8i16, v4i32]),
    legal("fadd fsub fmul fdiv fneg fabs copysign sqrt minnum maxnum fcmpmask", FLOAT_VECTORS),
    legal("select blend shufflevector maskbits", VECTORS),
    legal("buildvector splat extractelement insertelement", withLegalLanes),
    legal("zexthalf sexthalf", [v8i16, v4i32, v2i64]),
    legal("truncpair", [v16i8, v8i16, v4i32]),
    legal("fpexthalf sitofphalf", [v2f64]),
    legal("fptruncpair", [v4f32]),
    legal("fptosipair", [v4i32]),
    legal("sitofp uitofp", [v4f32], [v4i32]),
    legal("fptosi fptoui", [v4i32], [v4f32]),
  ];
}

/** The legality of one mode. */
export function legalityFor(wordBits: WordBits, features: Features): Legality {
  const wide = wordBits === 64 ? [i32, i64] : [i32];
  const integers: Type[] = [i8, i16, ...wide];
  const mode = { wordBits, features };
  // Even the x87's values wait in SSE registers.
  const isMissing = (type: Type): boolean =>
    type.kind !== "int" && (!features.has("sse2") || (type === x86_fp80 && !features.has("x87")));
  const without = (list: readonly Type[]): Type[] => list.filter((type) => !isMissing(type));
  const rows = [
    ...scalarRows(integers, wide),
    ...(wordBits === 64 ? ONLY_64 : []),
    ...(wordBits === 32 && features.has("x87") ? PAIR_CONVERSIONS : []),
    ...(wordBits === 32 && features.lendsVectors ? PAIR_ACCESSES : []),
    ...vectorRows(wordBits),
  ];
  return {
    types: without([...integers, ...FLOATS, ...VECTORS]),
    operations: rows.map((row) => ({
      ...row,
      types: without(row.types),
      ...(row.from && { from: without(row.from) }),
    })),
    allowsMisalignedAccess: true,
    vaListSize: (convention) => vaListSize(wordBits, convention),
    widestAtomic: features.lendsVectors ? 64 : wordBits,
    hasAtomicUpdate: (operation, type, isResultUsed) =>
      integers.includes(type) && hasAtomicUpdate(operation, isResultUsed),
    branchesToChoose: (type, compared) => type.kind === "float" && (type !== compared || type.bits > 64),
    canReturn(parts, name) {
      // An unknown convention is reported by the selector, which knows the function.
      const convention = conventionOf(mode, name, false);
      return convention === undefined || placeResults(convention, parts) !== undefined;
    },
    canTailCall: (call, parameters) => canTailCall(mode, call, parameters),
    buildIntrinsic,
  };
}
