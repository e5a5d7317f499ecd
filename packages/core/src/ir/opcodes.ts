// The vocabulary of instructions: their kinds, flags and predicates.

/** Two-operand arithmetic on integers. */
export type IntBinaryOpcode =
  "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor";

/** Two-operand arithmetic. */
export type BinaryOpcode = IntBinaryOpcode | "fadd" | "fsub" | "fmul" | "fdiv" | "frem";

/** Conversions from one type to another. */
export type CastOpcode =
  | "trunc"
  | "zext"
  | "sext"
  | "fptrunc"
  | "fpext"
  | "fptoui"
  | "fptosi"
  | "uitofp"
  | "sitofp"
  | "ptrtoint"
  | "ptrtoaddr"
  | "inttoptr"
  | "bitcast"
  | "addrspacecast";

/** @internal What is true of every value of a kind. */
export const Trait = {
  Instruction: 1,
  Constant: 2,
  Global: 4,
  Binary: 8,
  Cast: 16,
  Terminator: 32,
  Call: 64,
  Commutative: 128,
  /** The instruction's operands and flags alone decide its result; it touches no memory. */
  Pure: 256,
  /** It may read or write memory. */
  Memory: 512,
} as const;

const TRAIT_GROUPS: readonly (readonly [number, string])[] = [
  [Trait.Pure | Trait.Binary | Trait.Commutative, "add mul and or xor fadd fmul"],
  [Trait.Pure | Trait.Binary, "sub udiv sdiv urem srem shl lshr ashr fsub fdiv frem"],
  [Trait.Pure | Trait.Cast, "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp"],
  [Trait.Pure | Trait.Cast, "ptrtoint ptrtoaddr inttoptr bitcast addrspacecast"],
  [Trait.Pure, "fneg freeze icmp fcmp select getelementptr"],
  [Trait.Pure, "extractvalue insertvalue extractelement insertelement shufflevector"],
  [0, "phi alloca landingpad"],
  [Trait.Memory, "load store fence cmpxchg atomicrmw va_arg"],
  [Trait.Memory | Trait.Call, "call"],
  [Trait.Memory | Trait.Call | Trait.Terminator, "invoke callbr"],
  [Trait.Terminator, "ret br condbr switch indirectbr resume unreachable"],
];

/** @internal */
export const INSTRUCTION_TRAITS: ReadonlyMap<string, number> = new Map(
  TRAIT_GROUPS.flatMap(([traits, kinds]) =>
    kinds.split(" ").map((kind) => [kind, traits | Trait.Instruction] as const),
  ),
);

/** Whether `kind` names a two-operand arithmetic instruction. */
export function isBinaryOpcode(kind: string): kind is BinaryOpcode {
  return ((INSTRUCTION_TRAITS.get(kind) ?? 0) & Trait.Binary) !== 0;
}

/** Whether `kind` names a conversion. */
export function isCastOpcode(kind: string): kind is CastOpcode {
  return ((INSTRUCTION_TRAITS.get(kind) ?? 0) & Trait.Cast) !== 0;
}

/**
 * The bits of an instruction's `flags`. Each is a promise or a permission, so clearing one is always correct, and
 * merging two instructions intersects them.
 */
export const Flag = {
  /** `nuw` on add, sub, mul, shl, trunc and getelementptr. */
  NoUnsignedWrap: 1,
  /** `nsw` on add, sub, mul, shl and trunc; `nusw` on getelementptr. */
  NoSignedWrap: 2,
  Exact: 4,
  Disjoint: 8,
  /** `nneg` on zext and uitofp. */
  NonNegative: 16,
  SameSign: 32,
  /** `inbounds`. It implies `nusw`, so it always comes with `NoSignedWrap`. */
  InBounds: 64,
  NoNaNs: 128,
  NoInfinities: 256,
  NoSignedZeros: 512,
  AllowReciprocal: 1024,
  AllowContraction: 2048,
  ApproximateFunctions: 4096,
  AllowReassociation: 8192,
  /** All the fast-math flags. */
  Fast: 16256,
  /** All the flags that make the result poison when they do not hold. */
  PoisonGenerating: 511,
} as const;

/** How `icmp` compares. */
export type IntPredicate = "eq" | "ne" | "ugt" | "uge" | "ult" | "ule" | "sgt" | "sge" | "slt" | "sle";

/** How `fcmp` compares: `o` is false and `u` is true when an operand is NaN. */
export type FloatPredicate =
  | "false"
  | "oeq"
  | "ogt"
  | "oge"
  | "olt"
  | "ole"
  | "one"
  | "ord"
  | "uno"
  | "ueq"
  | "ugt"
  | "uge"
  | "ult"
  | "ule"
  | "une"
  | "true";

/** For each predicate of `icmp`: its negation, and its form for exchanged operands. */
export const intPredicates: Readonly<
  Record<IntPredicate, { readonly inverse: IntPredicate; readonly swapped: IntPredicate; readonly isSigned: boolean }>
> = {
  eq: { inverse: "ne", swapped: "eq", isSigned: false },
  ne: { inverse: "eq", swapped: "ne", isSigned: false },
  ugt: { inverse: "ule", swapped: "ult", isSigned: false },
  uge: { inverse: "ult", swapped: "ule", isSigned: false },
  ult: { inverse: "uge", swapped: "ugt", isSigned: false },
  ule: { inverse: "ugt", swapped: "uge", isSigned: false },
  sgt: { inverse: "sle", swapped: "slt", isSigned: true },
  sge: { inverse: "slt", swapped: "sle", isSigned: true },
  slt: { inverse: "sge", swapped: "sgt", isSigned: true },
  sle: { inverse: "sgt", swapped: "sge", isSigned: true },
};

/** The ways in which two floats can compare. */
export const FloatOutcome = { Equal: 1, Greater: 2, Less: 4, Unordered: 8 } as const;

/** The predicates of `fcmp`, each at the index whose {@link FloatOutcome} bits make it true. */
// biome-ignore format: ordered ones, then unordered ones
export const FLOAT_PREDICATES: readonly FloatPredicate[] = [
  "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
  "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
];

interface FloatPredicateTraits {
  readonly outcomes: number;
  readonly inverse: FloatPredicate;
  readonly swapped: FloatPredicate;
}

/** For each predicate of `fcmp`: the outcomes that satisfy it, its negation, and its form for exchanged operands. */
export const floatPredicates = Object.fromEntries(
  FLOAT_PREDICATES.map((predicate, outcomes) => {
    const exchanged =
      (outcomes & 0b1001) | ((outcomes & FloatOutcome.Greater) << 1) | ((outcomes & FloatOutcome.Less) >> 1);
    return [
      predicate,
      { outcomes, inverse: FLOAT_PREDICATES[outcomes ^ 0b1111], swapped: FLOAT_PREDICATES[exchanged] },
    ];
  }),
) as Readonly<Record<FloatPredicate, FloatPredicateTraits>>;

/** How strongly a memory access orders others; `none` is not atomic. */
export type AtomicOrdering = "none" | (typeof ATOMIC_ORDERINGS)[number];

/** The orderings of atomic accesses. */
export const ATOMIC_ORDERINGS = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"] as const;

/** The operations of `atomicrmw`. */
export const ATOMIC_OPERATIONS = [
  "xchg",
  "add",
  "sub",
  "and",
  "nand",
  "or",
  "xor",
  "max",
  "min",
  "umax",
  "umin",
  "fadd",
  "fsub",
  "fmax",
  "fmin",
  "fmaximum",
  "fminimum",
  "uinc_wrap",
  "udec_wrap",
  "usub_cond",
  "usub_sat",
] as const;

/** What `atomicrmw` computes. */
export type AtomicOperation = (typeof ATOMIC_OPERATIONS)[number];
