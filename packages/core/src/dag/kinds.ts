// The vocabulary of DAG nodes. A kind that the IR also has is spelled, and means, the same. Pointers are integers.
// Each comment lists the operands, then after an arrow the results if there are several.

/** @internal What is true of every node of a kind. */
export const DagTrait = {
  /** Operand 0 is a chain, and the node can be the chain of others. */
  Chained: 1,
  /** The first two operands may be exchanged. */
  Commutative: 2,
  /** Two nodes are never the same node, however alike. */
  Unique: 4,
  /** It lives without uses. */
  Pinned: 8,
  /** Its detail is a constant of the IR. */
  NamesConstant: 16,
} as const;

const PURE = 0;
const COMMUTATIVE = DagTrait.Commutative;
const EFFECT = DagTrait.Chained | DagTrait.Unique;
const TERMINATOR = EFFECT | DagTrait.Pinned;

/** Every kind of node. Only the names are public. */
export const DAG_KINDS = {
  // Leaves.
  /** An integer `constant`. */
  int: DagTrait.NamesConstant,
  /** A floating-point `constant`. */
  float: DagTrait.NamesConstant,
  /** A vector `constant` of integers or floats. A lane may be `undef` or `poison`. */
  aggregate: DagTrait.NamesConstant,
  /** Any value. Every use must still see the same one. */
  undef: PURE,
  /** The address of `global`, which may be thread-local, plus `immediate`, which fits in 32 signed bits. */
  global: DagTrait.NamesConstant,
  /** The address of the external function called `name`. */
  symbol: PURE,
  /** The address of the frame slot numbered `immediate`. */
  slot: PURE,
  /** The address of `targets[0]`, whose id is `immediate`. */
  blockaddress: PURE,
  /** The virtual register numbered `immediate`: a parameter, a phi, or what another block exported. */
  register: PURE,

  // Structure.
  /** `node`: its result numbered `immediate`, which is at least 1. */
  result: PURE,
  /** `value`: the one definition of the virtual register numbered `immediate`. */
  export: DagTrait.Unique | DagTrait.Pinned,
  /** The chain that comes before everything in the block. */
  entry: DagTrait.Unique | DagTrait.Pinned,
  /** `...chains`: a chain that comes after them all. */
  tokenfactor: DagTrait.Unique,
  /** `...pieces`: a value of an illegal type, from its pieces, lowest first. Legalization leaves none. */
  parts: DagTrait.Unique,
  /** `value`: the piece numbered `immediate` of a value of an illegal type. Legalization leaves none. */
  part: PURE,

  // Integers, and vectors of them lane by lane. A shift amount has the type of the shifted value.
  add: COMMUTATIVE,
  sub: PURE,
  mul: COMMUTATIVE,
  udiv: PURE,
  sdiv: PURE,
  urem: PURE,
  srem: PURE,
  shl: PURE,
  lshr: PURE,
  ashr: PURE,
  and: COMMUTATIVE,
  or: COMMUTATIVE,
  xor: COMMUTATIVE,
  umin: COMMUTATIVE,
  umax: COMMUTATIVE,
  smin: COMMUTATIVE,
  smax: COMMUTATIVE,
  /** `a`. The least value gives itself. */
  abs: PURE,
  ctpop: PURE,
  /** `a`. Zero gives the width, or poison if the node has `Flag.NonNegative`. */
  ctlz: PURE,
  /** `a`. Zero gives the width, or poison if the node has `Flag.NonNegative`. */
  cttz: PURE,
  bswap: PURE,
  bitreverse: PURE,
  /** `high, low, amount`, the amount modulo the width. With `high === low` it rotates. */
  fshl: PURE,
  /** `high, low, amount`, the amount modulo the width. With `high === low` it rotates. */
  fshr: PURE,
  "uadd.sat": COMMUTATIVE,
  "sadd.sat": COMMUTATIVE,
  "usub.sat": PURE,
  "ssub.sat": PURE,
  /** `a, b`: the high half of the unsigned product. */
  umulhi: COMMUTATIVE,
  /** `a, b`: the high half of the signed product. */
  smulhi: COMMUTATIVE,
  /** `a, b`, by `predicate`, giving `i1`. Vectors are compared this way only before legalization. */
  icmp: PURE,
  /** `condition, ifTrue, ifFalse`, of any type. After legalization the condition is one `i1`. */
  select: PURE,

  // Scalar integers with two results. Carries, borrows and overflows are `i1`.
  /** `a, b, carry` -> sum, carry. A chain starts with a carry of `false`. */
  addcarry: COMMUTATIVE,
  /** `a, b, borrow` -> difference, borrow. A chain starts with a borrow of `false`. */
  subborrow: PURE,
  /** `a, b, borrow`: whether `a - b - borrow` is negative, as signed and without wrapping. It ends a wide `slt`. */
  sborrow: PURE,
  /** `a, b` -> sum, signed overflow. */
  saddoverflow: COMMUTATIVE,
  /** `a, b` -> difference, signed overflow. */
  ssuboverflow: PURE,
  /** `a, b` -> product, unsigned overflow. */
  umuloverflow: COMMUTATIVE,
  /** `a, b` -> product, signed overflow. */
  smuloverflow: COMMUTATIVE,
  /** `a, b` -> low half, high half of the unsigned product. */
  umullohi: COMMUTATIVE,
  /**
   * `a, b, carry, c` -> low half, high half of the unsigned `a * b + carry + c`, a step of a multiply row. It is made only
   * where it is legal. Between two steps, a machine may hold a part of the high half in its flags.
   */
  mulcarry: COMMUTATIVE,
  /** `a, b` -> low half, high half of the signed product. */
  smullohi: COMMUTATIVE,
  /** `a, b` -> quotient, remainder. */
  udivrem: PURE,
  /** `a, b` -> quotient, remainder. */
  sdivrem: PURE,

  // Conversions.
  /** To `i1` it must drop the other bits, unless it has `Flag.NoUnsignedWrap`. */
  trunc: PURE,
  zext: PURE,
  sext: PURE,
  /** An extension whose new bits may be anything. */
  anyext: PURE,
  bitcast: PURE,
  fptrunc: PURE,
  fpext: PURE,
  fptoui: PURE,
  fptosi: PURE,
  uitofp: PURE,
  sitofp: PURE,

  // Floating point, and vectors of it lane by lane.
  fadd: COMMUTATIVE,
  fsub: PURE,
  fmul: COMMUTATIVE,
  fdiv: PURE,
  fneg: PURE,
  fabs: PURE,
  copysign: PURE,
  sqrt: PURE,
  minnum: COMMUTATIVE,
  maxnum: COMMUTATIVE,
  /** `a, b, c`: `a * b + c`, rounded once. It is built only for a machine that has it. */
  fma: COMMUTATIVE,
  /** `a`, rounded to an integer by the C function called `name`, such as `floor`. It too is built only if legal. */
  integral: PURE,
  /** `...arguments`: the function of the C library whose `double` form is called `name`, such as `floor` or `fma`. */
  math: PURE,
  /** `a, b`, by `predicate`, giving `i1`. Vectors are compared this way only before legalization. */
  fcmp: PURE,

  // Vectors. A lane mask is a vector of integers, each all ones or zero.
  /** `...lanes` */
  buildvector: PURE,
  /** `scalar`, in every lane. */
  splat: PURE,
  /** `vector, index`. After legalization the index is a constant in range. */
  extractelement: PURE,
  /** `vector, element, index`. After legalization the index is a constant in range. */
  insertelement: PURE,
  /** `a, b`, by `mask`. After legalization the operands have the type of the result. */
  shufflevector: PURE,
  /** `vector`: its low (`immediate` 0) or high (1) half. It is for a machine with vectors of two sizes. */
  half: PURE,
  /** `low, high`: the vector with these halves. */
  concat: PURE,
  /** `a, b`, by `predicate`: a lane mask with lanes as wide as theirs. */
  icmpmask: PURE,
  /** `a, b`, by `predicate`: a lane mask with lanes as wide as theirs. */
  fcmpmask: PURE,
  /** `laneMask, ifSet, ifClear`, all with lanes of one width. */
  blend: PURE,
  /** `laneMask`: an `i32` with one bit for each lane. */
  maskbits: PURE,
  /** `vector`: its low (`immediate` 0) or high (1) half, with each lane zero-extended to twice the width. */
  zexthalf: PURE,
  /** As `zexthalf`, with `sext`. */
  sexthalf: PURE,
  /** As `zexthalf`, with `fpext`. */
  fpexthalf: PURE,
  /** As `zexthalf`, with `sitofp` to floats of twice the width. */
  sitofphalf: PURE,
  /** `low, high`: the lanes of both, truncated to half the width. The flags are those of `trunc`. */
  truncpair: PURE,
  /** As `truncpair`, with `fptrunc`. */
  fptruncpair: PURE,
  /** As `truncpair`, with `fptosi` to integers of half the width. */
  fptosipair: PURE,

  // Memory. Each has `memory`.
  /** `chain, address`. An integer in memory may be narrower than the result, and is then extended. */
  load: DagTrait.Chained,
  /** `chain, address, value`. An integer in memory may be narrower than the value, which is then truncated. */
  store: EFFECT,
  /** `chain, address, value`: what memory held, which is combined with the value by `memory.operation`. */
  atomicrmw: EFFECT,
  /** `chain, address, expected, replacement` -> what memory held, whether it was replaced. */
  cmpxchg: EFFECT,
  /** `chain`. Only `memory.ordering` and `memory.isSingleThread` count. */
  fence: EFFECT,

  // The stack.
  /** `chain, size`: fresh stack memory aligned to `immediate`. The size is a multiple of the stack's alignment. */
  alloca: EFFECT,
  /** `chain`: what `stackrestore` needs in order to free every later `alloca`. */
  stacksave: EFFECT,
  /** `chain, saved` */
  stackrestore: EFFECT,
  /** `chain, list` */
  vastart: EFFECT,
  /** `chain, list`: advances the list past an argument of `argumentType`, and gives that argument's address. */
  vaarg: EFFECT,

  // Calls, and what only the target knows.
  /** `chain, callee, ...arguments` -> the parts of the result, as `call` describes them. */
  call: EFFECT,
  /** `chain` -> the exception's address, its `i32` selector. It is the first node of the chain. */
  landingpad: EFFECT,
  /** `chain, ...inputs` -> the outputs, as `assembly` describes them. */
  asm: EFFECT,
  /** `chain, ...arguments`: the intrinsic called `name` (`trap`, `returnaddress`), which the target selects itself. */
  intrinsic: EFFECT,
  /** `...operands`: a pure operation that the target calls `name`, with `immediate`. */
  target: PURE,
  /** `chain, ...operands`: an operation with effects that the target calls `name`, with `immediate`. */
  targeteffect: EFFECT,

  // Terminators. Each has `targets`.
  /** `chain, ...values`: a jump that gives each phi register of the target its value. No other edge has phis. */
  br: TERMINATOR,
  /** `chain, condition`: to the first target if true. */
  condbr: TERMINATOR,
  /** `chain, index`: to `targets[index]`. The index is in range, and as wide as a pointer. Targets may repeat. */
  jumptable: TERMINATOR,
  /** `chain, address` */
  indirectbr: TERMINATOR,
  /** As `call`, but it defines `call.resultRegisters` and goes to the first target, or unwinds to the second. */
  invoke: TERMINATOR,
  /** As `call`, but the callee returns to this function's caller. */
  tailcall: TERMINATOR,
  /** `chain, ...values`: the parts of the function's result. */
  ret: TERMINATOR,
  /** `chain` */
  unreachable: TERMINATOR,
} as const;

/** What a DAG node computes. */
export type DagKind = keyof typeof DAG_KINDS;

const INDEXES = new Map(Object.keys(DAG_KINDS).map((kind, i) => [kind, i]));

/** @internal The `DagTrait` bits of each kind, by its index. */
export const KIND_TRAITS: Uint8Array = Uint8Array.from(Object.values(DAG_KINDS));

/** A number below 256 for a kind, to index tables with. A node has it as `kindIndex`. */
export function dagKindIndex(kind: DagKind): number {
  const index = INDEXES.get(kind);
  if (index === undefined) throw new TypeError(`there is no kind of DAG node named ${kind}`);
  return index;
}

/** What `DagNode` says under the same names of every node of a kind. */
export function dagKindTraits(kind: DagKind): { readonly isChained: boolean; readonly isCommutative: boolean } {
  const traits = KIND_TRAITS[dagKindIndex(kind)];
  return { isChained: (traits & DagTrait.Chained) !== 0, isCommutative: (traits & DagTrait.Commutative) !== 0 };
}
