// The signatures of intrinsics. One table serves the verifier, the reader, which gives
// a declaration the suffixes of its types, and the builder, which works out a result from the arguments.
//
// A signature is `RESULTS = PARAMETERS`; several results are a struct. A capital letter is a type that the intrinsic is
// overloaded on, and those types end its name, in order. `?X` is `i1` in the shape of X, `*X` is X's element, and `/X`
// is half of the vector X. A parameter with `!` must be a literal number. `|` parts the signatures of LLVM's versions.
import { elementCount, type FunctionType, type Type, types } from "./type.ts";
import { x86SignatureOf } from "./x86-signatures.ts";

const isInt = (type: Type): boolean => type.scalar.kind === "int";
const isFloat = (type: Type): boolean => type.scalar.kind === "float";
const isPointer = (type: Type): boolean => type.kind === "pointer";
const isVector = (type: Type): boolean => type.kind === "vector";

/** The letters, each with what it stands for. Those in {@link LANEWISE} have one number of lanes in a signature. */
const VARIABLES: Readonly<Record<string, readonly [string, (type: Type) => boolean]>> = {
  I: ["an integer or a vector of them", isInt],
  J: ["an integer or a vector of them", isInt],
  F: ["a float or a vector of them", isFloat],
  G: ["a float or a vector of them", isFloat],
  A: ["a pointer or a vector of them", (type) => isPointer(type.scalar)],
  N: ["an integer", (type) => type.kind === "int"],
  P: ["a pointer", isPointer],
  Q: ["a pointer", isPointer],
  V: ["a vector", isVector],
  W: ["a vector", isVector],
  B: ["a vector of i1", (type) => isVector(type) && type.scalar === types.i1],
  X: ["a vector of integers", (type) => isVector(type) && isInt(type)],
  Y: ["a vector of floats", (type) => isVector(type) && isFloat(type)],
  T: ["any type", (type) => type.kind !== "void"],
};
const LANEWISE = "IJFGA";

const FIXED: Readonly<Record<string, Type>> = {
  ...Object.fromEntries([1, 8, 16, 32, 64].map((bits) => [`i${bits}`, types.int(bits)])),
  ...Object.fromEntries(
    [types.i8, types.i16, types.i32, types.i64, types.float, types.double].flatMap((lane) =>
      [128 / lane.bits, 256 / lane.bits].map((n) => [`v${n}${lane.kind[0]}${lane.bits}`, types.vector(lane, n)]),
    ),
  ),
  double: types.double,
  ptr: types.ptr,
  token: types.token,
  metadata: types.metadata,
};

const constrained = (names: string): string => names.replace(/\S+/g, "experimental.constrained.$&");

const TABLE: readonly (readonly [signatures: string, names: string])[] = [
  ["I = I", "bitreverse bswap ctpop"],
  ["I = I i1!", "abs ctlz cttz"],
  ["I = I I", "clmul expect smax smin umax umin sadd.sat ssub.sat sshl.sat uadd.sat usub.sat ushl.sat"],
  ["I = I I I", "fshl fshr"],
  ["I = I I double!", "expect.with.probability"],
  ["I = I I i32!", "sdiv.fix sdiv.fix.sat smul.fix smul.fix.sat udiv.fix udiv.fix.sat umul.fix umul.fix.sat"],
  ["I = J J", "scmp ucmp"],
  ["I ?I = I I", "sadd ssub smul uadd usub umul".replace(/\S+/g, "$&.with.overflow")],

  ["F = F", "acos asin atan cos cosh sin sinh tan tanh exp exp10 exp2 log log10 log2 sqrt"],
  ["F = F", "arithmetic.fence canonicalize ceil fabs floor nearbyint rint round roundeven trunc"],
  ["F = F F", "atan2 copysign maximum maximumnum maxnum minimum minimumnum minnum pow"],
  ["F = F F F", "fma fmuladd"],
  ["F = F I", "ldexp"],
  ["F = F N", "powi"],
  ["F I = F", "frexp"],
  ["F F = F", "modf sincos sincospi"],
  ["I = F", "fptosi.sat fptoui.sat llrint llround lrint lround"],
  ["?F = F i32!", "is.fpclass"],
  ["F = i16", "convert.from.fp16"],
  ["i16 = F", "convert.to.fp16"],

  ["F = F metadata", constrained("ceil floor round roundeven trunc")],
  ["F = F metadata metadata", constrained("acos asin atan cos cosh sin sinh tan tanh exp exp2 log log10 log2")],
  ["F = F metadata metadata", constrained("nearbyint rint sqrt")],
  ["F = F F metadata", constrained("maximum maxnum minimum minnum")],
  ["F = F F metadata metadata", constrained("atan2 fadd fdiv fmul frem fsub pow")],
  ["F = F F F metadata metadata", constrained("fma fmuladd")],
  ["?F = F F metadata metadata", constrained("fcmp fcmps")],
  ["F = G metadata", constrained("fpext")],
  ["F = G metadata metadata", constrained("fptrunc")],
  ["I = F metadata", constrained("fptosi fptoui llround lround")],
  ["I = F metadata metadata", constrained("llrint lrint")],
  ["F = I metadata metadata", constrained("sitofp uitofp")],
  ["F = F I metadata metadata", constrained("ldexp")],
  ["F = F i32 metadata metadata", constrained("powi")],

  ["*X = X", "add and mul or smax smin umax umin xor".replace(/\S+/g, "vector.reduce.$&")],
  ["*Y = Y", "fmax fmaximum fmin fminimum".replace(/\S+/g, "vector.reduce.$&")],
  ["*Y = *Y Y", "vector.reduce.fadd vector.reduce.fmul"],
  ["V = V", "vector.reverse"],
  ["V = W i64!", "vector.extract"],
  ["V = V W i64!", "vector.insert"],
  ["V = /V /V", "vector.interleave2"],
  ["/V /V = V", "vector.deinterleave2"],
  ["X =", "stepvector"],
  ["B = N N", "get.active.lane.mask"],
  ["N = X i1!", "experimental.cttz.elts"],
  ["*V = V ?V *V", "experimental.vector.extract.last.active"],
  ["V = P ?V V | V = P i32! ?V V", "masked.load"],
  ["V = A ?V V | V = A i32! ?V V", "masked.gather"],
  ["V = ptr ?V V", "masked.expandload"],
  ["= V P ?V | = V P i32! ?V", "masked.store"],
  ["= V A ?V | = V A i32! ?V", "masked.scatter"],
  ["= V ptr ?V", "masked.compressstore"],

  ["= P Q N i1!", "memcpy memcpy.inline memmove"],
  ["= P i8 N i1!", "memset memset.inline"],
  ["N = P i1! i1! i1!", "objectsize"],
  ["A = A I", "ptrmask"],
  ["P = P", "launder.invariant.group strip.invariant.group threadlocal.address"],
  ["ptr = ptr N", "load.relative"],
  ["ptr = i64! P", "invariant.start"],
  ["= ptr i64! P", "invariant.end"],
  ["= P", "lifetime.end lifetime.start stackrestore va_end va_start"],
  ["= P P", "va_copy"],
  ["= P i32! i32! i32!", "prefetch"],
  ["P =", "addressofreturnaddress sponentry stackaddress stacksave thread.pointer"],
  ["P = i32!", "frameaddress"],
  ["ptr = i32!", "returnaddress"],
  ["ptr =", "localaddress stackguard"],
  ["ptr = ptr ptr i32!", "localrecover"],
  ["= ...", "fake.use localescape"],
  ["N = metadata", "read_register read_volatile_register"],
  ["= metadata N", "write_register"],
  ["N =", "vscale"],

  ["=", "debugtrap donothing eh.unwind.init sideeffect trap"],
  ["= i1", "assume"],
  ["= i8!", "ubsantrap"],
  ["i1 = i8!", "allow.ubsan.check"],
  ["i1 = metadata", "allow.runtime.check"],
  ["i1 = T", "is.constant"],
  ["T = T", "ssa.copy"],
  ["= metadata", "codeview.annotation experimental.noalias.scope.decl"],
  ["N = N P P i32", "annotation"],
  ["P = P Q Q i32 Q", "ptr.annotation"],
  ["= P Q Q i32 Q", "var.annotation"],
  ["= i64 i64 i32 i64", "pseudoprobe"],
  ["i32 = P", "eh.typeid.for"],
  ["i32 = ptr", "eh.sjlj.setjmp"],
  ["= ptr", "eh.sjlj.longjmp"],
  ["i32 =", "get.rounding"],
  ["= i32", "pcmarker set.rounding"],
  ["i64 =", "readcyclecounter readsteadycounter"],
  ["= ptr ptr", "clear_cache gcroot stackprotector"],
  ["ptr = ptr ptr", "gcread"],
  ["= ptr ptr ptr", "gcwrite"],

  ["token = i32 ptr ptr ptr", "coro.id"],
  ["i1 = token", "coro.alloc"],
  ["ptr = token ptr", "coro.begin coro.free"],
  ["N =", "coro.align coro.size"],
  ["ptr =", "coro.frame coro.noop"],
  ["token = ptr", "coro.save"],
  ["i8 = token i1", "coro.suspend"],
  ["= ptr i1 token | i1 = ptr i1 token | i1 = ptr i1", "coro.end"],
  ["= ptr", "coro.destroy coro.resume"],
  ["i1 = ptr", "coro.done"],
  ["i1 =", "coro.is_in_ramp"],
  ["ptr = ptr i32 i1", "coro.promise"],
  ["= ptr ptr ptr", "coro.await.suspend.handle coro.await.suspend.void"],
  ["i1 = ptr ptr ptr", "coro.await.suspend.bool"],
];

type Bindings = Map<string, Type>;

/** The type that a word of a signature stands for, if its letter is bound. */
function resolve(word: string, bindings: Bindings): Type | undefined {
  const type = FIXED[word] ?? bindings.get(word.at(-1)!);
  if (type === undefined || !"?*/".includes(word[0])) return type;
  if (word[0] === "?") return types.withScalar(type, types.i1);
  if (word[0] === "*") return type.scalar;
  return elementCount(type) % 2 === 0 ? types.vector(type.scalar, elementCount(type) / 2) : undefined;
}

/** Gives each letter the first type that stands in its place, if that is of its class. */
function bind(words: readonly string[], given: readonly (Type | undefined)[], bindings: Bindings): void {
  words.forEach((word, i) => {
    const type = given[i];
    if (type !== undefined && !bindings.has(word) && VARIABLES[word]?.[1](type)) bindings.set(word, type);
  });
}

/** @internal One signature of an intrinsic. */
export class IntrinsicSignature {
  private readonly results: readonly string[];
  private readonly parameters: readonly string[];
  private readonly isVariadic: boolean;
  /** The indices of the parameters that must be literal numbers. */
  readonly immediates: readonly number[];

  constructor(text: string) {
    const [results, written] = text.split("=").map((side) => side.match(/[^\s.]+/g) ?? []);
    this.results = results;
    this.parameters = written.map((word) => word.replace("!", ""));
    this.isVariadic = text.includes("...");
    this.immediates = written.flatMap((word, i) => (word.endsWith("!") ? [i] : []));
  }

  get parameterCount(): number {
    return this.parameters.length;
  }

  private bindings(result: Type | undefined, parameters: readonly (Type | undefined)[]): Bindings {
    const bindings: Bindings = new Map();
    bind(this.results, this.results.length > 1 && result?.kind === "struct" ? result.fields : [result], bindings);
    bind(this.parameters, parameters, bindings);
    return bindings;
  }

  private resultWith(bindings: Bindings): Type | undefined {
    const results = this.results.map((word) => resolve(word, bindings));
    if (!results.every((type) => type !== undefined)) return undefined;
    return results.length > 1 ? types.struct(results) : (results[0] ?? types.void);
  }

  /** The types of the result and the parameters, as far as those that are given decide them. */
  infer(
    result: Type | undefined,
    parameters: readonly (Type | undefined)[],
  ): { result: Type | undefined; parameters: (Type | undefined)[]; isVariadic: boolean } {
    const bindings = this.bindings(result, parameters);
    return {
      result: result ?? this.resultWith(bindings),
      parameters: parameters.map(
        (type, i) => type ?? (this.parameters[i] ? resolve(this.parameters[i], bindings) : type),
      ),
      isVariadic: this.isVariadic,
    };
  }

  /** The types that a function of this type is overloaded on, or `undefined` if it does not have this signature. */
  overloadsOf({ result, parameters, isVariadic }: FunctionType): Type[] | undefined {
    const bindings = this.bindings(result, parameters);
    if (isVariadic !== this.isVariadic || parameters.length !== this.parameters.length) return undefined;
    if (this.resultWith(bindings) !== result) return undefined;
    if (this.parameters.some((word, i) => resolve(word, bindings) !== parameters[i])) return undefined;
    const lanes = [...bindings].filter(([letter]) => LANEWISE.includes(letter)).map(([, type]) => elementCount(type));
    return lanes.every((count) => count === lanes[0]) ? [...bindings.values()] : undefined;
  }

  toString(): string {
    const spell = (word: string): string =>
      ({ "?": `i1 per lane of ${word[1]}`, "*": `element of ${word[1]}`, "/": `half of ${word[1]}` })[word[0]] ??
      `${FIXED[word] ?? word}`;
    const results = this.results.map(spell).join(", ");
    const parameters = [...this.parameters.map(spell), ...(this.isVariadic ? ["..."] : [])].join(", ");
    const letters = [...new Set([...this.results, ...this.parameters])].filter((word) => word in VARIABLES);
    const where = letters.map((letter) => `${letter} is ${VARIABLES[letter][0]}`).join(" and ");
    return `${this.results.length > 1 ? `{ ${results} }` : results || "void"} (${parameters})${where && `, where ${where}`}`;
  }
}

const SIGNATURES = new Map(
  TABLE.flatMap(([text, names]) => {
    const signatures = text.split("|").map((one) => new IntrinsicSignature(one));
    return names.split(" ").map((name) => [name, signatures] as const);
  }),
);

function signaturesOf(intrinsic: string): readonly IntrinsicSignature[] | undefined {
  if (!intrinsic.startsWith("x86.")) return SIGNATURES.get(intrinsic);
  const text = x86SignatureOf(intrinsic);
  return text === undefined ? undefined : [new IntrinsicSignature(text)];
}

/** @internal The signature of an intrinsic with so many parameters, or else its newest; none if it is not in the table. */
export function signatureOf(intrinsic: string, parameterCount: number): IntrinsicSignature | undefined {
  const signatures = signaturesOf(intrinsic);
  return signatures?.find((signature) => signature.parameterCount === parameterCount) ?? signatures?.[0];
}

/** @internal The types that end the name of an intrinsic of this type, or `undefined` if it cannot have the type. */
export function overloadsOf(intrinsic: string, type: FunctionType): Type[] | undefined {
  for (const signature of signaturesOf(intrinsic) ?? []) {
    const overloads = signature.overloadsOf(type);
    if (overloads !== undefined) return overloads;
  }
  return undefined;
}

/** @internal Whether a name is in a family that the table has only in part or not at all, such as a machine's own. */
export function mayBeMissingFromTable(intrinsic: string): boolean {
  const family = /^\w+\./.exec(intrinsic)?.[0];
  if (family === undefined || family === "llvm.") return false;
  return (
    /^(experimental|coro|eh)\./.test(family) || ![...SIGNATURES.keys()].some((name) => `${name}.`.startsWith(family))
  );
}
